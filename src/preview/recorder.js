// Turns the pointer and the keys over the picture into rows of scene time. Knows nothing of the server.

/** A pointer that sends nothing for this many seconds is at rest, and not moving slowly. */
const REST = 0.05;

const rounded = (value, places) => Number(value.toFixed(places));

export class Recorder {
  /** "idle", "armed" until the first move or key, and "recording" for one pass of the clip. */
  phase = "idle";
  controls = { pointer: false, keys: [] };

  #canvas;
  #player;
  #onChange;
  #take = null;
  #start = 0;
  #timer = 0;
  #held = new Set();

  /** `onChange` gets the take when it grows, and nothing when only the phase changes. */
  constructor(canvas, player, onChange) {
    this.#canvas = canvas;
    this.#player = player;
    this.#onChange = onChange;
    canvas.addEventListener("pointermove", (event) => this.phase !== "idle" && this.#move(event));
    canvas.addEventListener("pointerdown", (event) => event.button === 0 && this.#move(event));
    addEventListener("blur", () => this.#releaseAll());
  }

  toggle() {
    if (this.phase !== "idle") return this.stop();
    this.phase = "armed";
    this.#player.play(false);
    this.#player.seek(0);
    this.#onChange();
  }

  stop() {
    this.#releaseAll();
    clearTimeout(this.#timer);
    const hasRecorded = this.phase === "recording";
    this.phase = "idle";
    this.#player.clock = null;
    if (hasRecorded) this.#player.seek(0);
    this.#player.play(true);
    this.#onChange();
  }

  /** Takes a keydown or keyup, and says whether it was part of a performance. */
  key(event) {
    const plain = (name) => name.toLowerCase().replace(/^arrow(?=.)/, "").replace(/^ $/, "space");
    const key = this.controls.keys.find((name) => plain(name) === plain(event.key));
    const down = event.type === "keydown";
    const mayBegin = down && !event.repeat && (this.phase === "armed" || this.#canvas.matches(":hover"));
    if (key === undefined || !this.#player.clip) return false;
    if (this.phase !== "recording" && !mayBegin) return event.repeat && this.#canvas.matches(":hover");
    this.#begin();
    if (down !== this.#held.has(key)) this.#stroke(key, down);
    return true;
  }

  #begin() {
    if (this.phase === "recording") return;
    const { first, end, fps } = this.#player.clip;
    this.phase = "recording";
    this.#take = {};
    this.#start = performance.now() - (first / fps) * 1000;
    this.#timer = setTimeout(() => this.stop(), ((end - first) / fps) * 1000);
    this.#player.clock = () => Math.floor(((performance.now() - this.#start) / 1000) * fps);
    this.#player.play(true);
  }

  #now() {
    return rounded(this.#player.clip.prewarm + (performance.now() - this.#start) / 1000, 4);
  }

  #move(event) {
    if (!this.controls.pointer || !this.#player.clip) return;
    const begins = this.phase !== "recording";
    this.#begin();
    const [box, [width, height]] = [this.#canvas.getBoundingClientRect(), this.#player.clip.canvas];
    const x = rounded(((event.clientX - box.left) / box.width) * width, 2);
    const y = rounded(((event.clientY - box.top) / box.height) * height, 2);
    const rows = (this.#take.pointer ??= []);
    // A row at time 0 is where the pointer starts. A later first row would be a jump.
    const [time, last] = [begins ? 0 : this.#now(), rows.at(-1)];
    if (last && time - last.time > REST) rows.push({ ...last, time: rounded(time - 1 / 60, 4) });
    rows.push({ time, x, y });
    this.#onChange(this.#take);
  }

  #stroke(key, down) {
    if (down) this.#held.add(key);
    else this.#held.delete(key);
    (this.#take.keys ??= []).push({ time: this.#now(), key, down });
    this.#onChange(this.#take);
  }

  #releaseAll() {
    for (const key of this.#held) this.#stroke(key, false);
  }
}
