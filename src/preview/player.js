// Shows a reel's frames at their pace. Knows nothing of sliders or files.

/** Frames that are fetched before their turn. */
const AHEAD = 2;
/** When reaching the playhead costs more milliseconds than this, a playing clip starts over. */
const SLOW_SEEK = 120;

const sleep = (ms) => new Promise((wake) => setTimeout(wake, ms));

export class Player extends EventTarget {
  reel = null;
  playing = true;
  /** The frame to show next. */
  wanted = 0;
  /** The reel and frame that are on the canvas. */
  shown = { reel: null, number: -1 };
  /** Why a frame could not be drawn. */
  error = null;
  /** While set, it gives the frame to show, and frames that come too late are left out. */
  clock = null;

  #canvas;
  #fetched = new Map();
  #due = 0;
  #wake = () => {};
  /** Milliseconds that a new reel's first frame takes, for each frame that lies before it. */
  #seekCost = Infinity;

  constructor(canvas) {
    super();
    this.#canvas = canvas;
    this.#run();
  }

  load(reel) {
    if (!reel || reel.id === this.reel?.id) return;
    // The playhead keeps its time, whatever the frame rate.
    const same = this.reel ? Math.round((this.wanted * reel.fps) / this.reel.fps) : 0;
    const startsOver = this.playing && !this.clock && !(this.#seekCost * same < SLOW_SEEK);
    this.reel = reel;
    this.error = null;
    this.#fetched.clear();
    this.seek(startsOver ? 0 : same);
  }

  seek(number) {
    if (!this.reel) return;
    this.wanted = Math.max(this.reel.first, Math.min(number, this.reel.end - 1));
    this.#due = 0;
    this.#wake();
  }

  /** Pauses, and moves on or back, round the ends. */
  step(frames) {
    if (!this.reel) return;
    this.play(false);
    this.seek(this.#wrap(this.wanted + frames));
  }

  play(playing) {
    const stops = this.playing && !playing && this.shown.reel === this.reel?.id;
    this.playing = playing;
    this.seek(stops ? this.shown.number : this.wanted);
    this.dispatchEvent(new Event("change"));
  }

  /** Resolves when the current reel has shown a frame or failed, or else after `ms`. */
  async caughtUp(ms) {
    const end = performance.now() + ms;
    const isBehind = () => this.reel && this.shown.reel !== this.reel.id && !this.error;
    while (isBehind() && performance.now() < end) await sleep(4);
  }

  #wrap(number) {
    const { first, end } = this.reel;
    return first + ((number - first + (end - first)) % (end - first));
  }

  /** The frame as a bitmap, or an Error, or null if its reel has gone. */
  #fetch(number) {
    const download = async (url) => {
      const response = await fetch(url);
      if (!response.ok) return new Error(await response.text());
      return response.status === 200 ? createImageBitmap(await response.blob()) : null;
    };
    if (!this.#fetched.has(number)) {
      const url = `frame?reel=${this.reel.id}&number=${number}`;
      this.#fetched.set(number, download(url).catch(() => null));
    }
    return this.#fetched.get(number);
  }

  /** Waits for `ms`, or for ever without it, unless something changes first. */
  #rest(ms) {
    return new Promise((wake) => {
      this.#wake = wake;
      if (ms !== undefined) setTimeout(wake, ms);
    });
  }

  async #run() {
    for (;;) {
      const isShown = this.shown.reel === this.reel?.id && this.shown.number === this.wanted;
      const wait = this.#due - performance.now();
      if (!this.reel || (isShown && !this.playing)) await this.#rest();
      else if (wait > 1) await this.#rest(wait);
      else await this.#showNext();
    }
  }

  async #showNext() {
    if (this.clock) this.wanted = Math.min(this.clock(), this.reel.end - 1);
    const [reel, number, start] = [this.reel, this.wanted, performance.now()];
    const picture = await this.#fetch(number);
    if (reel !== this.reel) return;
    const coming = Array.from({ length: AHEAD }, (_, ahead) => this.#wrap(number + ahead + 1));
    for (const kept of this.#fetched.keys()) if (!coming.includes(kept)) this.#fetched.delete(kept);
    if (!(picture instanceof ImageBitmap)) {
      this.error = picture?.message ?? this.error;
      this.dispatchEvent(new Event("change"));
      return this.#rest(picture ? undefined : 500);
    }
    if (this.shown.reel !== reel.id) {
      // A start from the top says little of seeks, so it is taken as one of a second.
      this.#seekCost = (performance.now() - start) / Math.max(number, reel.fps);
    }
    this.#draw(picture);
    this.shown = { reel: reel.id, number };
    if (this.playing && this.wanted === number) {
      // A slow frame delays the rest, so that none is left out.
      this.#due = Math.max(this.#due || start, performance.now() - 1000 / reel.fps) + 1000 / reel.fps;
      this.wanted = coming[0];
      if (!this.clock) coming.forEach((next) => this.#fetch(next));
    }
    this.dispatchEvent(new Event("change"));
  }

  #draw(picture) {
    const canvas = this.#canvas;
    if (canvas.width !== picture.width || canvas.height !== picture.height) {
      [canvas.width, canvas.height] = [picture.width, picture.height];
      this.dispatchEvent(new Event("resize"));
    }
    const context = canvas.getContext("2d");
    context.globalCompositeOperation = "copy";
    context.drawImage(picture, 0, 0);
  }
}
