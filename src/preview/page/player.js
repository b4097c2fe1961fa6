// Shows a clip's frames at their pace. Knows nothing of keys or files.

import { clamp, sleep } from "./dom.js";

/** @import { Clip } from "./types.js" */
/** @typedef {{ bitmap: ImageBitmap, isCoarse: boolean } | Error | null} Fetched `null` if its clip has gone. */

/** Frames that are fetched before their turn. */
const AHEAD = 2;
/** When reaching the playhead costs more milliseconds than this, a playing clip starts over. */
const SLOW_SEEK = 50;

/** @type {(url: string, signal?: AbortSignal) => Promise<Fetched>} */
async function download(url, signal) {
  try {
    const response = await fetch(url, { signal });
    if (!response.ok) return new Error(await response.text());
    if (response.status !== 200) return null;
    return {
      bitmap: await createImageBitmap(await response.blob()),
      isCoarse: response.headers.get("x-coarse") === "true",
    };
  } catch {
    return null;
  }
}

export class Player extends EventTarget {
  /** @type {Clip | null} */ clip = null;
  playing = true;
  /** The frame to show next. */
  wanted = 0;
  /** What is on the canvas. */
  shown = { clip: 0, number: -1, isCoarse: false };
  /** Why a frame could not be drawn. */
  error = "";
  /** Since when it has waited for a frame, if it does. */
  waitingSince = Infinity;
  /** @type {(() => number) | null} While set, it gives the frame to show, and frames that come too late are left out. */
  clock = null;

  #canvas;
  /** @type {Map<number, Promise<Fetched>>} */ #fetched = new Map();
  #due = 0;
  #wake = () => {};
  /** Milliseconds that a new clip's first frame takes, for each frame that it must simulate. */
  #seekCost = Infinity;

  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    super();
    this.#canvas = canvas;
    this.#run();
  }

  /** @param {Clip | null} clip */
  load(clip) {
    if (!clip || clip.id === this.clip?.id) return;
    // The playhead keeps its time, whatever the frame rate.
    const same = this.clip ? Math.round((this.wanted * clip.fps) / this.clip.fps) : 0;
    const isNear = same <= clip.simulated || this.#seekCost * (same - clip.simulated) < SLOW_SEEK;
    [this.clip, this.error] = [clip, ""];
    this.#fetched.clear();
    this.seek(this.playing && !this.clock && !isNear ? 0 : same);
  }

  /** @param {number} number */
  seek(number) {
    if (!this.clip) return;
    this.wanted = clamp(number, this.clip.first, this.clip.end - 1);
    this.#due = 0;
    this.#wake();
  }

  /**
   * Pauses, and moves on or back, round the ends.
   * @param {number} frames
   */
  step(frames) {
    this.play(false);
    this.seek(this.#wrap(this.wanted + frames));
  }

  /** @param {boolean} playing */
  play(playing) {
    const stops = this.playing && !playing && this.shown.clip === this.clip?.id;
    this.playing = playing;
    this.seek(stops ? this.shown.number : this.wanted);
    this.dispatchEvent(new Event("change"));
  }

  /**
   * Resolves when the current clip has shown a frame or failed, or else after `ms`.
   * @param {number} ms
   */
  async caughtUp(ms) {
    const end = performance.now() + ms;
    while (this.clip && this.shown.clip !== this.clip.id && !this.error && performance.now() < end)
      await sleep(4);
  }

  /** @param {number} number */
  #wrap(number) {
    const { first, end } = this.clip ?? { first: 0, end: 1 };
    return first + ((number - first + (end - first)) % (end - first));
  }

  /** @param {number} number */
  #fetch(number) {
    const fetched =
      this.#fetched.get(number) ?? download(`frame?clip=${this.clip?.id}&number=${number}&soonest=true`);
    this.#fetched.set(number, fetched);
    return fetched;
  }

  /**
   * Waits for `ms`, or for ever without it, unless something changes first.
   * @type {(ms?: number) => Promise<void>}
   */
  #rest(ms) {
    return new Promise((wake) => {
      this.#wake = wake;
      if (ms !== undefined) setTimeout(wake, ms);
    });
  }

  async #run() {
    for (;;) {
      const { clip, shown } = this;
      const isStill = !this.playing && shown.clip === clip?.id && shown.number === this.wanted;
      const wait = this.#due - performance.now();
      if (!clip || (isStill && !shown.isCoarse)) await this.#rest();
      else if (isStill) await this.#refine(clip);
      else if (wait > 1) await this.#rest(wait);
      else await this.#showNext(clip);
    }
  }

  /**
   * Replaces a coarse frame by the true one, unless the playhead moves first.
   * @param {Clip} clip
   */
  async #refine(clip) {
    const [number, abort] = [this.wanted, new AbortController()];
    const picture = await Promise.race([
      download(`frame?clip=${clip.id}&number=${number}`, abort.signal),
      this.#rest(),
    ]);
    abort.abort();
    if (picture !== undefined && clip === this.clip) await this.#show(clip, number, picture);
  }

  /** @param {Clip} clip */
  async #showNext(clip) {
    if (this.clock) this.wanted = Math.min(Math.floor(this.clock()), clip.end - 1);
    const [number, start, isFirst] = [this.wanted, performance.now(), this.shown.clip !== clip.id];
    this.waitingSince = Math.min(this.waitingSince, start);
    const picture = await this.#fetch(number);
    if (clip !== this.clip) return;
    this.waitingSince = Infinity;
    const coming = Array.from({ length: AHEAD }, (_, ahead) => this.#wrap(number + ahead + 1));
    for (const kept of this.#fetched.keys())
      if (!coming.includes(kept) || !this.playing) this.#fetched.delete(kept);
    const [now, period] = [performance.now(), 1000 / clip.fps];
    if (picture && !(picture instanceof Error)) {
      // A start from the top says little of seeks, so it is taken as one of a few frames.
      if (isFirst && number >= clip.simulated)
        this.#seekCost = (now - start) / Math.max(number - clip.simulated, 4);
      if (this.clock) {
        this.#due = now + Math.max(0, number + 1 - this.clock()) * period + 1;
      } else if (this.playing && this.wanted === number) {
        // A slow frame delays the rest, so that none is left out.
        this.#due = Math.max(this.#due || start, now - period) + period;
        this.wanted = coming[0];
        for (const next of coming) this.#fetch(next);
      }
    }
    await this.#show(clip, number, picture);
  }

  /** @type {(clip: Clip, number: number, picture: Fetched) => Promise<void>} */
  async #show(clip, number, picture) {
    if (!picture || picture instanceof Error) {
      this.error = picture?.message ?? this.error;
      this.dispatchEvent(new Event("change"));
      return this.#rest(picture ? undefined : 500);
    }
    const [canvas, { bitmap, isCoarse }] = [this.#canvas, picture];
    if (canvas.width !== bitmap.width || canvas.height !== bitmap.height) {
      [canvas.width, canvas.height] = [bitmap.width, bitmap.height];
      this.dispatchEvent(new Event("resize"));
    }
    const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    context.globalCompositeOperation = "copy";
    context.drawImage(bitmap, 0, 0);
    this.shown = { clip: clip.id, number, isCoarse };
    this.dispatchEvent(new Event("change"));
  }
}
