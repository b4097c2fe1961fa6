// Shows a clip's frames at their pace. Knows nothing of sliders or files.

/** Frames that are fetched before their turn. */
const AHEAD = 2;
/** When reaching the playhead costs more milliseconds than this, a playing clip starts over. */
const SLOW_SEEK = 120;

const sleep = (ms) => new Promise((wake) => setTimeout(wake, ms));

export class Player extends EventTarget {
  clip = null;
  playing = true;
  /** The frame to show next. */
  wanted = 0;
  /** The clip and frame that are on the canvas. */
  shown = { clip: null, number: -1 };
  /** Why a frame could not be drawn. */
  error = null;
  /** While set, it gives the frame to show, and frames that come too late are left out. */
  clock = null;

  #canvas;
  #fetched = new Map();
  #due = 0;
  #wake = () => {};
  /** Milliseconds that a new clip's first frame takes, for each frame that lies before it. */
  #seekCost = Infinity;

  constructor(canvas) {
    super();
    this.#canvas = canvas;
    this.#run();
  }

  load(clip) {
    if (!clip || clip.id === this.clip?.id) return;
    // The playhead keeps its time, whatever the frame rate.
    const same = this.clip ? Math.round((this.wanted * clip.fps) / this.clip.fps) : 0;
    const startsOver = this.playing && !this.clock && !(this.#seekCost * same < SLOW_SEEK);
    this.clip = clip;
    this.error = null;
    this.#fetched.clear();
    this.seek(startsOver ? 0 : same);
  }

  seek(number) {
    if (!this.clip) return;
    this.wanted = Math.max(this.clip.first, Math.min(number, this.clip.end - 1));
    this.#due = 0;
    this.#wake();
  }

  /** Pauses, and moves on or back, round the ends. */
  step(frames) {
    if (!this.clip) return;
    this.play(false);
    this.seek(this.#wrap(this.wanted + frames));
  }

  play(playing) {
    const stops = this.playing && !playing && this.shown.clip === this.clip?.id;
    this.playing = playing;
    this.seek(stops ? this.shown.number : this.wanted);
    this.dispatchEvent(new Event("change"));
  }

  /** Resolves when the current clip has shown a frame or failed, or else after `ms`. */
  async caughtUp(ms) {
    const end = performance.now() + ms;
    const isBehind = () => this.clip && this.shown.clip !== this.clip.id && !this.error;
    while (isBehind() && performance.now() < end) await sleep(4);
  }

  #wrap(number) {
    const { first, end } = this.clip;
    return first + ((number - first + (end - first)) % (end - first));
  }

  /** The frame as a bitmap, or an Error, or null if its clip has gone. */
  #fetch(number) {
    const download = async (url) => {
      const response = await fetch(url);
      if (!response.ok) return new Error(await response.text());
      return response.status === 200 ? createImageBitmap(await response.blob()) : null;
    };
    if (!this.#fetched.has(number)) {
      const url = `frame?clip=${this.clip.id}&number=${number}`;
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
      const isShown = this.shown.clip === this.clip?.id && this.shown.number === this.wanted;
      const wait = this.#due - performance.now();
      if (!this.clip || (isShown && !this.playing)) await this.#rest();
      else if (wait > 1) await this.#rest(wait);
      else await this.#showNext();
    }
  }

  async #showNext() {
    if (this.clock) this.wanted = Math.min(this.clock(), this.clip.end - 1);
    const [clip, number, start] = [this.clip, this.wanted, performance.now()];
    const picture = await this.#fetch(number);
    if (clip !== this.clip) return;
    const coming = Array.from({ length: AHEAD }, (_, ahead) => this.#wrap(number + ahead + 1));
    for (const kept of this.#fetched.keys()) if (!coming.includes(kept)) this.#fetched.delete(kept);
    if (!(picture instanceof ImageBitmap)) {
      this.error = picture?.message ?? this.error;
      this.dispatchEvent(new Event("change"));
      return this.#rest(picture ? undefined : 500);
    }
    if (this.shown.clip !== clip.id) {
      // A start from the top says little of seeks, so it is taken as one of a second.
      this.#seekCost = (performance.now() - start) / Math.max(number, clip.fps);
    }
    this.#draw(picture);
    this.shown = { clip: clip.id, number };
    if (this.playing && this.wanted === number) {
      // A slow frame delays the rest, so that none is left out.
      this.#due = Math.max(this.#due || start, performance.now() - 1000 / clip.fps) + 1000 / clip.fps;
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
