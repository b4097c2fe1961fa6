// Turns the pointer and the keys into rows of scene time. Only the Record button starts a take, and
// the pointer counts only while it is pressed on the picture.

import { byId, onDrag, rounded, write } from "./dom.js";
import { NO_TAKE } from "./store.js";

/** @import { Player } from "./player.js" */
/** @import { Store } from "./store.js" */
/** @import { Take } from "./types.js" */

/** A pointer that sends nothing for this many seconds is at rest, and not moving slowly. */
const REST = 0.05;

/** @param {string} name */
const plain = (name) =>
  name
    .toLowerCase()
    .replace(/^arrow(?=.)/, "")
    .replace(/^ $/, "space");

export class Recorder {
  /** @type {"idle" | "armed" | "recording"} Armed until the first press, and then for one pass of the clip. */
  phase = "idle";

  #canvas = byId("picture", HTMLCanvasElement);
  #store;
  #player;
  /** @type {Take} */ #take = NO_TAKE;
  /** @type {Take} */ #earlier = NO_TAKE;
  #start = 0;
  #timer = 0;
  /** @type {Set<string>} */ #held = new Set();

  /**
   * @param {Store} store
   * @param {Player} player
   */
  constructor(store, player) {
    this.#store = store;
    this.#player = player;
    onDrag(this.#canvas, (press) => {
      this.#move(press);
      return (move) => this.phase === "recording" && this.#move(move);
    });
    addEventListener("blur", () => this.#releaseAll());
    byId("record").onclick = () => (this.phase === "idle" ? this.#arm() : this.stop());
    byId("save-recording").onclick = () => store.saveTake();
    byId("discard").onclick = () => store.perform(NO_TAKE, store.state.performance);
  }

  show() {
    const { state, hasTake, hasUnsavedTake } = this.#store;
    const [{ pointer, keys }, isIdle] = [state.controls, this.phase === "idle"];
    const how = [pointer && "drag on the picture", keys.length && `press ${keys.join(", ")}`]
      .filter(Boolean)
      .join(" or ");
    const done = hasUnsavedTake
      ? "This recording is not saved."
      : `Playing ${state.recordings.join(" and ")}.`;
    const hints = {
      idle: hasTake ? done : `To perform the scene, choose Record and ${how}.`,
      armed: `Ready: ${how} to begin.`,
      recording: "Recording, until the clip ends or you press Escape.",
    };
    byId("performing").hidden = !how && !hasTake;
    byId("record", HTMLButtonElement).disabled = !how;
    byId("save-recording", HTMLButtonElement).disabled = !isIdle || !hasUnsavedTake;
    byId("discard", HTMLButtonElement).disabled = !isIdle || !hasTake;
    byId("hint").classList.toggle("unsaved", isIdle && hasUnsavedTake);
    document.body.dataset.phase = this.phase;
    write(byId("record"), isIdle ? "Record" : "Stop");
    write(byId("hint"), hints[this.phase]);
  }

  stop() {
    if (this.phase === "idle") return;
    this.#releaseAll();
    clearTimeout(this.#timer);
    const hasRecorded = this.phase === "recording";
    this.phase = "idle";
    this.#player.clock = null;
    if (hasRecorded) this.#store.perform({ ...this.#take, live: false }, this.#earlier);
    this.#player.seek(0);
    this.#player.play(true);
    this.show();
  }

  /**
   * Takes a keydown or keyup, and says whether it is one of the scene's keys.
   * @param {KeyboardEvent} event
   */
  key(event) {
    const key = this.#store.state.controls.keys.find((name) => plain(name) === plain(event.key));
    const down = event.type === "keydown";
    if (key === undefined) return false;
    // Presses that come just after a take has ended must not step through it.
    if (this.phase === "idle") return event.key.startsWith("Arrow") && event.target === document.body;
    if (down && !event.repeat) this.#begin();
    if (this.phase === "recording" && down !== this.#held.has(key)) this.#stroke(key, down);
    return true;
  }

  #arm() {
    this.phase = "armed";
    this.#player.play(false);
    this.#player.seek(0);
    this.show();
  }

  #begin() {
    const { clip } = this.#player;
    if (this.phase !== "armed" || !clip) return;
    const { first, end, fps } = clip;
    this.phase = "recording";
    [this.#take, this.#earlier] = [
      { ...NO_TAKE, live: true },
      { ...this.#store.state.performance, live: false },
    ];
    this.#start = performance.now() - (first / fps) * 1000;
    this.#timer = setTimeout(() => this.stop(), ((end - first) / fps) * 1000);
    this.#player.clock = () => ((performance.now() - this.#start) / 1000) * fps;
    this.#player.play(true);
    this.show();
  }

  #now() {
    return rounded((this.#player.clip?.prewarm ?? 0) + (performance.now() - this.#start) / 1000, 4);
  }

  /** @param {PointerEvent} event */
  #move(event) {
    const [{ clip }, begins] = [this.#player, this.phase === "armed"];
    if (this.phase === "idle" || !this.#store.state.controls.pointer || !clip) return;
    this.#begin();
    const box = this.#canvas.getBoundingClientRect();
    const x = rounded(((event.clientX - box.left) / box.width) * clip.canvas[0], 2);
    const y = rounded(((event.clientY - box.top) / box.height) * clip.canvas[1], 2);
    // A row at time 0 is where the pointer starts. A later first row would be a jump.
    const [time, last] = [begins ? 0 : this.#now(), this.#take.pointer.at(-1)];
    const rest = last && time - last.time > REST ? [{ ...last, time: rounded(time - 1 / 60, 4) }] : [];
    this.#grow({ pointer: [...this.#take.pointer, ...rest, { time, x, y }] });
  }

  /** @type {(key: string, down: boolean) => void} */
  #stroke(key, down) {
    if (down) this.#held.add(key);
    else this.#held.delete(key);
    this.#grow({ keys: [...this.#take.keys, { time: this.#now(), key, down }] });
  }

  /** @param {Partial<Take>} rows */
  #grow(rows) {
    this.#take = { ...this.#take, ...rows };
    this.#store.perform(this.#take);
  }

  #releaseAll() {
    for (const key of this.#held) this.#stroke(key, false);
  }
}
