// The picture's surroundings: its zoom and backdrop, the pass and the palette, and the playhead.

import { byId, clamp, offer, setIcon, write } from "./dom.js";
import { inWords } from "./kinds.js";
import { valueAt } from "./tree.js";

/** @import { Player } from "./player.js" */
/** @import { Store } from "./store.js" */

/** Work that takes longer than this many milliseconds gets a sign. */
const SLOW = 250;

export class Stage {
  #store;
  #player;
  #picture = byId("picture", HTMLCanvasElement);
  #zoom = byId("zoom", HTMLSelectElement);
  #scrub = byId("scrub", HTMLInputElement);
  #busySince = Infinity;

  /**
   * @param {Store} store
   * @param {Player} player
   */
  constructor(store, player) {
    this.#store = store;
    this.#player = player;
    player.addEventListener("change", () => this.#showPlayhead());
    player.addEventListener("resize", () => this.#fit());
    new ResizeObserver(() => this.#fit()).observe(byId("stage"));
    setInterval(() => this.#showWork(), SLOW / 3);
    setIcon(byId("back"), "back");
    setIcon(byId("forward"), "forward");
    byId("play").onclick = () => player.play(!player.playing);
    byId("back").onclick = () => player.step(-1);
    byId("forward").onclick = () => player.step(1);
    this.#scrub.oninput = () => {
      const number = this.#scrub.valueAsNumber;
      player.play(false);
      player.seek(number);
    };
    this.#zoom.onchange = () => this.#fit();
    byId("stage").addEventListener("wheel", (event) => this.#wheel(event), { passive: false });
    const [backdrop, tint] = [byId("backdrop", HTMLSelectElement), byId("tint", HTMLInputElement)];
    backdrop.onchange = tint.oninput = () => {
      tint.hidden = backdrop.value !== "tint";
      this.#picture.style.background = tint.hidden ? backdrop.value : tint.value;
    };
    const [pass, palette] = [byId("pass", HTMLSelectElement), byId("palette", HTMLInputElement)];
    pass.onchange = () => store.look({ pass: pass.value });
    palette.onchange = () => store.look({ full_color: !palette.checked });
    this.#showPlayhead();
  }

  show() {
    const { state, view, tree } = this.#store;
    const [pass, palette] = [byId("pass", HTMLSelectElement), byId("palette", HTMLInputElement)];
    const exported = [valueAt(tree, ["export", "pass"])].flat().join(",").split(",");
    const isExported = (/** @type {string} */ name) =>
      exported.some((it) => it === "all" || (it && name.startsWith(it)));
    offer(
      pass,
      state.passes.map((name) => [name, inWords(name) + (isExported(name) ? " (in [export])" : "")]),
    );
    pass.value = view.pass ?? state.passes[0];
    palette.checked = !view.full_color;
    byId("palette-switch").hidden = ["palette", "dither", "hard_alpha"].every(
      (key) => !valueAt(tree, ["export", key]),
    );
  }

  #showPlayhead() {
    const { clip, shown, playing, wanted } = this.#player;
    setIcon(byId("play"), playing ? "pause" : "play");
    byId("play").ariaLabel = playing ? "Pause" : "Play";
    if (!clip || shown.number < 0) return;
    const value = playing ? shown.number : wanted;
    Object.assign(this.#scrub, { min: clip.first, max: clip.end - 1, value });
    this.#scrub.style.setProperty("--to", String((value - clip.first) / (clip.end - 1 - clip.first || 1)));
    write(byId("clock"), `${shown.number} / ${clip.end} · ${(shown.number / clip.fps).toFixed(2)} s`);
    byId("coarse").hidden = !shown.isCoarse;
    Object.assign(this.#picture.dataset, { clip: shown.clip, frame: shown.number, coarse: shown.isCoarse });
  }

  #showWork() {
    const [now, { isBusy, isConnected }] = [performance.now(), this.#store];
    this.#busySince = isBusy ? Math.min(this.#busySince, now) : Infinity;
    const since = Math.min(
      this.#player.waitingSince,
      this.#player.shown.isCoarse || this.#player.clock ? Infinity : this.#busySince,
    );
    byId("working").hidden = !isConnected || now - since < SLOW;
  }

  /** Enlarges only by whole numbers, so that every pixel stays a square. */
  #fit() {
    const [picture, stage] = [this.#picture, byId("stage")];
    const room = Math.min(stage.offsetWidth / picture.width, stage.offsetHeight / picture.height);
    const factor = Number(this.#zoom.value) || (room < 1 ? room : Math.floor(room));
    const middle = [
      (stage.scrollLeft + stage.clientWidth / 2) / stage.scrollWidth,
      (stage.scrollTop + stage.clientHeight / 2) / stage.scrollHeight,
    ];
    picture.style.width = `${Math.floor(picture.width * factor)}px`;
    picture.style.height = `${Math.floor(picture.height * factor)}px`;
    picture.classList.toggle("enlarged", factor >= 1);
    stage.scrollTo(
      middle[0] * stage.scrollWidth - stage.clientWidth / 2,
      middle[1] * stage.scrollHeight - stage.clientHeight / 2,
    );
  }

  /** @param {WheelEvent} event */
  #wheel(event) {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    this.#zoom.selectedIndex = clamp(
      this.#zoom.selectedIndex - Math.sign(event.deltaY),
      0,
      this.#zoom.length - 1,
    );
    this.#fit();
  }
}
