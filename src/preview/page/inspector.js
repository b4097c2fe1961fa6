// The panel of the scene's keys, made from their definitions.

import { json } from "./api.js";
import { byId, iconButton, make, write } from "./dom.js";
import { formsOf } from "./kinds.js";
import { numberBox } from "./numbers.js";
import { Row } from "./rows.js";
import { inside, list, map, table } from "./tables.js";
import { isSame, isTable, startsWith } from "./tree.js";

/** @import { Store } from "./store.js" */
/** @import { Control, Field, Key, Path, Place, Table, Value } from "./types.js" */

/** The keys that have a section of their own, with its title. */
const SECTIONS = { params: "Parameters", layer: "Layers", group: "Groups" };
/** A scene with more layers than this starts with them folded. */
const FEW_LAYERS = 2;
const SEEDS = 100_000;

export class Inspector extends EventTarget {
  /** @type {Table} */ tree = {};
  /** What is typed in the search box. */
  sought = "";
  #shown = "";
  /** @type {Map<string, boolean>} */ #folds = new Map();
  /** @type {Path | null} */ #revealed = null;
  /** @type {Path | undefined} */ #mistake;
  /** @type {Control<Table>[]} */ #parts;

  /**
   * @param {Store} store
   * @param {Key[]} keys
   */
  constructor(store, keys) {
    super();
    this.store = store;
    /** @type {Field} */
    const top = {
      path: [],
      named: [],
      label: "",
      help: "",
      kind: null,
      inspector: this,
      set: () => {},
      complain: () => {},
    };
    const fieldOf = (/** @type {string} */ name) => {
      const definition = keys.find((key) => key.name === name);
      return { ...top, ...inside(top, name), help: definition?.help ?? "", kind: definition?.kind ?? null };
    };
    // One table may stand for the list of layers, and is then a key like any other.
    const isListed = (/** @type {string} */ name) =>
      name === "seed" || (name in SECTIONS && !(name === "layer" && isTable(this.tree.layer)));
    const [params, layers, groups] = Object.keys(SECTIONS).map((name) => this.#collection(fieldOf(name)));
    const [seed, rest] = [this.#seed(fieldOf("seed")), table(top, { keys }, (name) => !isListed(name))];
    const section = /** @type {(title: string, ...parts: Control<Table>[]) => HTMLElement} */ (
      title,
      ...parts
    ) => make("section", {}, make("h2", {}, title), ...parts.map((part) => part.element));
    this.#parts = [seed, params, layers, groups, rest];
    byId("keys").append(
      section(SECTIONS.params, seed, params),
      section(SECTIONS.layer, layers),
      section(SECTIONS.group, groups),
      section("Scene", rest),
    );
    const search = byId("search", HTMLInputElement);
    search.oninput = () => {
      this.sought = search.value.trim().toLowerCase();
      this.show();
    };
  }

  get scene() {
    return { tree: this.tree, canvas: this.store.state.clip?.canvas ?? [640, 480] };
  }

  show() {
    const { tree, state, view, resets } = this.store;
    const { file, mistake, overridden, clip } = state;
    const shown = json([
      tree,
      file.text,
      mistake,
      overridden,
      clip?.canvas,
      clip?.end,
      view,
      resets,
      this.sought,
      [...this.#folds],
    ]);
    // An edit brings news several times, and only the first changes a key.
    if (shown === this.#shown) return;
    [this.#shown, this.tree] = [shown, tree];
    this.#mistake = this.store.state.mistake?.path;
    byId("keys").classList.toggle("searching", this.sought !== "");
    for (const part of this.#parts) part.update(this.tree);
    this.dispatchEvent(new Event("change"));
  }

  /** @type {(place: Place) => Control} */
  row(place) {
    return new Row(this, place);
  }

  /** @type {(place: Pick<Place, "path" | "named">, value: Value) => boolean} */
  isOpen({ path, named }, value) {
    const id = JSON.stringify(named);
    const holdsMistake =
      this.#mistake && startsWith(this.#mistake, path) && this.#mistake.length > path.length;
    if (holdsMistake && !this.#folds.has(id)) this.#folds.set(id, true);
    const isLayer = path[0] === "layer" && Array.isArray(this.tree.layer);
    const isLong = Array.isArray(value) && value.length > 4;
    const usual =
      isLayer && path.length === 2
        ? [this.tree.layer].flat().length <= FEW_LAYERS
        : path.length > (path[0] === "group" ? 2 : 1) && !isLong;
    return this.#folds.get(id) ?? usual;
  }

  /** @type {(named: Path, isOpen: boolean) => void} */
  setOpen(named, isOpen) {
    this.#folds.set(JSON.stringify(named), isOpen);
    this.show();
  }

  /**
   * Unfolds the way to a row, which takes the focus when it is next shown.
   * @param {Path} named
   */
  reveal(named) {
    named.forEach((_, index) => this.#folds.set(JSON.stringify(named.slice(0, index + 1)), true));
    this.store.endGesture();
    this.#revealed = named;
  }

  /** @param {Path} named */
  takeReveal(named) {
    const isRevealed = this.#revealed !== null && isSame(named, this.#revealed);
    if (isRevealed) this.#revealed = null;
    return isRevealed;
  }

  /** @param {Pick<Place, "path" | "named">} place */
  isOverridden({ path, named }) {
    const keys = [path, named].map((steps) => `${steps.join(".")}.`);
    return this.store.state.overridden.some((flag) => keys.some((key) => key.startsWith(`${flag}.`)));
  }

  /** @param {Place} place */
  explain(place) {
    const usual = place.definition?.default ?? null;
    const help = `${place.help}${usual === null || isTable(usual) ? "" : ` The default is ${json(usual)}.`}`;
    write(byId("help-key"), place.named.join("."));
    write(byId("help-text"), this.isOverridden(place) ? "A flag on the command line overrides this." : help);
  }

  /** @type {(field: Field) => Control<Table>} */
  #collection(field) {
    const [[form], name] = [formsOf(field.kind), field.path[0]];
    if (form.is !== "list" && form.is !== "map") throw new Error(`${name} holds no rows`);
    const { element, update } = form.is === "list" ? list(field, form) : map(field, form);
    const show = (/** @type {Table} */ tree) => {
      element.hidden = form.is === "list" && isTable(tree[name]);
      update(tree[name] ?? null);
    };
    return { element, update: show };
  }

  /** @type {(place: Field) => Control<Table>} */
  #seed(place) {
    const error = make("p", { className: "mistake", role: "alert", hidden: true });
    const complain = (/** @type {string} */ message) =>
      Object.assign(error, { textContent: message, hidden: !message });
    const box = numberBox(
      { ...place, complain },
      { least: 0, most: 2 ** 64, whole: true },
      "Seed",
      place.set,
    );
    const roll = iconButton("dice", "Roll the seed", () => {
      const old = Number(this.tree.seed) || 0;
      this.store.endGesture();
      place.set((old + 1 + Math.floor(Math.random() * (SEEDS - 1))) % SEEDS);
    });
    roll.append("Roll");
    roll.className = "";
    const control = make("div", { className: "line control" }, box.element, roll);
    const element = make(
      "div",
      { className: "row", id: "seed", onpointerover: () => this.explain(place) },
      make("span", { className: "label", title: place.help }, "Seed"),
      control,
      make("span"),
      error,
    );
    const update = (/** @type {Table} */ { seed }) => {
      box.update(seed ?? 0);
      control.inert = element.classList.toggle("overridden", this.isOverridden(place));
      element.hidden = !"seed".includes(this.sought);
      element.classList.toggle("changed", !isSame(seed, this.store.state.file.tree?.seed));
    };
    return { element, update };
  }
}
