// The bar of the whole scene: its name, the history and saving.

import { byId, setIcon, write } from "./dom.js";

/** @import { Recorder } from "./recorder.js" */
/** @import { Store } from "./store.js" */

export class Toolbar {
  #store;
  #recorder;

  /**
   * @param {Store} store
   * @param {Recorder} recorder
   */
  constructor(store, recorder) {
    this.#store = store;
    this.#recorder = recorder;
    setIcon(byId("undo"), "undo");
    setIcon(byId("redo"), "redo");
    byId("undo").onclick = () => store.undo();
    byId("redo").onclick = () => store.redo();
    byId("revert").onclick = () => store.revert();
    byId("save").onclick = () => this.save();
    addEventListener("beforeunload", (event) => this.#isUnsaved && event.preventDefault());
    // What is typed and refused is a change too, for Revert.
    addEventListener("change", () => this.show(), true);
    addEventListener("input", () => this.show());
  }

  get #isUnsaved() {
    return this.#store.hasEdits || this.#store.hasUnsavedTake;
  }

  save() {
    // A box gives up what is typed in it, and keeps the focus.
    if (document.activeElement?.hasAttribute("data-typed"))
      document.activeElement.dispatchEvent(new Event("change"));
    this.#recorder.stop();
    this.#store.save();
  }

  show() {
    const { state, hasEdits, hasUnsavedTake, canUndo, canRedo } = this.#store;
    const isTyped = document.querySelector("[data-typed]") !== null;
    document.title = `${this.#isUnsaved ? "• " : ""}${state.scene} – sparkreel`;
    write(byId("scene"), state.scene);
    byId("unsaved").hidden = !this.#isUnsaved;
    const enabled = {
      undo: canUndo,
      redo: canRedo,
      revert: hasEdits || isTyped,
      save: ((hasEdits || isTyped) && state.has_file) || hasUnsavedTake,
    };
    for (const [id, isEnabled] of Object.entries(enabled)) byId(id, HTMLButtonElement).disabled = !isEnabled;
  }
}
