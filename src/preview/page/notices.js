// What the page has to say: errors, changes that the file has overruled, and notes.

import { byId, make, write } from "./dom.js";

/** @import { Player } from "./player.js" */
/** @import { Store } from "./store.js" */

/** @param {Store} store */
function stopped({ state, hasEdits, hasUnsavedTake }) {
  const again = `sparkreel preview ${state.arguments} --port ${location.port}`;
  if (!hasEdits && !hasUnsavedTake)
    return `The preview has stopped. This page goes on when you run:\n${again}`;
  const flags = state.unsaved_flags ? `\nAs flags, they are: ${state.unsaved_flags}` : "";
  return `The preview has stopped. This page keeps your unsaved changes, and goes on when you run:\n${again}${flags}`;
}

/** @type {(store: Store, player: Player) => void} */
export function showError(store, player) {
  // A mistake in a key is shown in its row too.
  const error = store.isConnected ? store.refusal || store.state.error || player.error : stopped(store);
  byId("error").hidden = !error;
  write(byId("error"), error);
}

/** @param {Store} store */
export function showNotes(store) {
  const { state, message, left } = store;
  const hasNoFile = !state.has_file && store.hasEdits;
  const noFile =
    hasNoFile &&
    `This scene has no file to save into; \`sparkreel preview\` alone starts a copy. As flags: ${state.unsaved_flags ?? "none will do"}`;
  write(byId("message"), [message, noFile, ...(state.clip?.notes ?? [])].filter(Boolean).join("\n"));

  const [panel, shown] = [byId("overruled"), JSON.stringify([left, state.overruled.map(({ text }) => text)])];
  panel.hidden = !left && !state.overruled.length;
  if (panel.dataset.shown === shown) return;
  panel.dataset.shown = shown;
  const lines = state.overruled.map(({ edit, text }) => {
    const onclick = () => store.edit({ path: edit.path, value: edit.value ?? undefined });
    return make(
      "p",
      {},
      "The file has changed where you had set ",
      make("code", {}, text),
      " ",
      make("button", { onclick }, "Use mine"),
    );
  });
  panel.replaceChildren(
    make("div", {}, ...(left ? [make("p", {}, left)] : []), ...lines),
    make("button", { onclick: () => store.dismiss() }, "Dismiss"),
  );
}
