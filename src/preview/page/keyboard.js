// The keys that work anywhere on the page.

/** @typedef {{ store: import("./store.js").Store, player: import("./player.js").Player, recorder: import("./recorder.js").Recorder, toolbar: import("./toolbar.js").Toolbar }} Page */

const TYPING = "textarea, [type=text], [type=search], dialog *";
const PRESSED = "button:not(.knob), [type=checkbox]";

/** @type {(event: KeyboardEvent, target: Element, page: Page) => (() => void) | undefined} */
function commandOf(event, target, { store, player, recorder, toolbar }) {
  const key = event.key.toLowerCase();
  if (event.ctrlKey || event.metaKey) {
    if (key === "s") return () => toolbar.save();
    // What is typed and not yet taken has the box's own undo.
    if (target.matches("[data-typed], [type=search], dialog *") || recorder.phase !== "idle")
      return undefined;
    if (key === "y" || (key === "z" && event.shiftKey)) return () => store.redo();
    return key === "z" ? () => store.undo() : undefined;
  }
  if (target.matches(TYPING) || event.altKey) return undefined;
  if (recorder.phase !== "idle") return key === "escape" ? () => recorder.stop() : undefined;
  // A control that has the focus keeps the keys that work it.
  if (key === " ")
    return target.matches(`${PRESSED}, select`) ? undefined : () => player.play(!player.playing);
  /** @type {Record<string, number>} */
  const steps = {
    ",": -1,
    ".": 1,
    ...(!target.matches("input, select") && { arrowleft: -1, arrowright: 1 }),
  };
  return steps[key] ? () => player.step(steps[key]) : undefined;
}

/** @param {Page} page */
export function listenToKeys(page) {
  /** @param {KeyboardEvent} event */
  const onKey = (event) => {
    const target = event.target instanceof Element ? event.target : document.body;
    const isPlain = !target.matches(TYPING) && !event.ctrlKey && !event.metaKey && !event.altKey;
    if (isPlain && page.recorder.key(event)) return event.preventDefault();
    const command = event.type === "keydown" ? commandOf(event, target, page) : undefined;
    if (!command) return;
    event.preventDefault();
    command();
  };
  addEventListener("keydown", onKey);
  addEventListener("keyup", onKey);
  // A button that was clicked does not keep the focus, so that Space goes on meaning play.
  addEventListener("click", (event) => {
    const focused = document.activeElement;
    if (
      event.detail &&
      focused instanceof HTMLElement &&
      focused.matches(PRESSED) &&
      !focused.closest("dialog")
    )
      focused.blur();
  });
  for (const type of ["pointerdown", "focusin"]) addEventListener(type, () => page.store.endGesture(), true);
}
