// Marks on the picture for the scene's positions, which can be dragged.

import { get } from "./api.js";
import { arrange, byId, make, onDrag, rounded } from "./dom.js";
import { isTable, layersOf, nameOf, valueAt } from "./tree.js";

/** @import { Inspector } from "./inspector.js" */
/** @import { Player } from "./player.js" */
/** @import { Path, Value } from "./types.js" */
/** @typedef {{ path: Path, named: Path, label: string, point: number[] }} Spot */
/** @typedef {number[][]} Projection What becomes of x, y, z and 1, each as x × w, y × w and w. */

/** @type {Projection} */
const FLAT = [
  [1, 0, 0],
  [0, 1, 0],
  [0, 0, 0],
  [0, 0, 1],
];

/** @type {(value: Value | undefined) => value is number[]} */
const isPoint = (value) =>
  Array.isArray(value) && value.length >= 2 && value.every((part) => typeof part === "number");

/** @type {(value: Value, path: Path, named: Path) => Spot[]} Each plain position, and each keyframe of one. */
function spotsIn(value, path, named) {
  if (isPoint(value)) {
    const isKeyframe = path.at(-1) === "value" && (path[0] === "track" || path.at(-4) === "position");
    const owner = named
      .slice(1, path.at(-1) === "position" ? -1 : 2)
      .filter((step) => typeof step === "string");
    const label = `${owner.join(" ")}${isKeyframe ? ` ${Number(path.at(-2)) + 1}` : ""}`;
    return path.at(-1) === "position" || isKeyframe ? [{ path, named, label, point: value }] : [];
  }
  if (Array.isArray(value))
    return value.flatMap((item, index) => spotsIn(item, [...path, index], [...named, nameOf(item) ?? index]));
  // A child's position is an offset from its parent.
  const entries = isTable(value)
    ? Object.entries(value).filter(([key]) => key !== "position" || !valueAt(value, ["emit", "from"]))
    : [];
  return entries.flatMap(([key, inner]) => spotsIn(inner, [...path, key], [...named, key]));
}

/** @type {(projection: Projection, point: number[]) => number[]} */
const project = (projection, [x, y, z = 0]) =>
  [0, 1, 2].map((row) => [x, y, z, 1].reduce((sum, part, axis) => sum + part * projection[axis][row], 0));

/** @type {(projection: Projection, seen: number[], z: number) => number[]} The x and y at this z that are seen there. */
function locate(projection, seen, z) {
  const origin = project(projection, [0, 0, z]);
  const [[a, b, e], [c, d, f]] = seen.map((at, row) =>
    [projection[0], projection[1], origin].map((column) => column[row] - at * column[2]),
  );
  return [(b * f - d * e) / (a * d - b * c), (c * e - a * f) / (a * d - b * c)];
}

export class Handles {
  #inspector;
  #player;
  #element = byId("handles");
  /** @type {Map<string, HTMLElement>} */ #handles = new Map();
  /** @type {Map<string, Spot>} */ #spots = new Map();
  #projection = FLAT;
  #isAsking = false;

  /**
   * @param {Inspector} inspector
   * @param {Player} player
   */
  constructor(inspector, player) {
    this.#inspector = inspector;
    this.#player = player;
    inspector.addEventListener("change", () => this.#gather());
    player.addEventListener("change", () => this.#followCamera());
    const shows = byId("show-handles", HTMLInputElement);
    shows.onchange = () => (this.#element.hidden = !shows.checked);
  }

  #gather() {
    const inspector = this.#inspector;
    const spots = spotsIn(inspector.tree, [], []);
    // A layer with no position stands in the middle, where all such would lie on each other.
    for (const { layer, name, path } of layersOf(inspector.tree)) {
      const named = path.length > 1 ? ["layer", name] : path;
      const isPlaced =
        !("position" in layer || "like" in layer) &&
        !valueAt(layer, ["emit", "from"]) &&
        ["particles", "single", "bolt"].includes(String(layer.type ?? "particles"));
      if (!isPlaced || !inspector.isOpen({ path, named }, layer)) continue;
      spots.push({
        path: [...path, "position"],
        named: [...named, "position"],
        label: name,
        point: inspector.scene.canvas.map((side) => side / 2),
      });
    }
    this.#spots = new Map(
      spots.filter((spot) => !inspector.isOverridden(spot)).map((spot) => [spot.named.join("."), spot]),
    );
    this.#handles = new Map(
      [...this.#spots].map(([key, { label }]) => [key, this.#handles.get(key) ?? this.#make(key, label)]),
    );
    arrange(this.#element, [...this.#handles.values()]);
    this.#place();
  }

  /** @type {(key: string, label: string) => HTMLElement} */
  #make(key, label) {
    const handle = make("div", { className: "handle" }, make("span", {}, label));
    handle.dataset.handle = key;
    onDrag(handle, () => (move) => {
      const [spot, box, { canvas }] = [
        this.#spots.get(key),
        this.#element.getBoundingClientRect(),
        this.#inspector.scene,
      ];
      if (!spot) return;
      const seen = [
        ((move.clientX - box.left) / box.width) * canvas[0],
        ((move.clientY - box.top) / box.height) * canvas[1],
      ];
      const point = locate(this.#projection, seen, spot.point[2] ?? 0).map((part) => rounded(part, 0));
      if (point.every(Number.isFinite))
        this.#inspector.store.edit({ path: spot.path, value: [...point, ...spot.point.slice(2)] });
    });
    return handle;
  }

  #place() {
    const { canvas } = this.#inspector.scene;
    for (const [key, handle] of this.#handles) {
      const [x, y, w] = project(this.#projection, this.#spots.get(key)?.point ?? [0, 0]);
      // One that is off the canvas waits at its edge.
      const [left, top] = [x / w / canvas[0], y / w / canvas[1]].map(
        (share) => `clamp(0%, ${100 * share}%, 100%)`,
      );
      Object.assign(handle.style, { left, top });
      handle.hidden = w <= 0;
    }
  }

  async #followCamera() {
    const { clip, shown } = this.#player;
    if (this.#isAsking || (!clip?.has_camera && this.#projection === FLAT)) return;
    this.#isAsking = true;
    const seen = clip?.has_camera
      ? await get(`projection?clip=${clip.id}&number=${Math.max(0, shown.number)}`).catch(() => null)
      : FLAT;
    [this.#projection, this.#isAsking] = [seen ?? this.#projection, false];
    this.#place();
    if (!this.#player.playing && shown !== this.#player.shown) this.#followCamera();
  }
}
