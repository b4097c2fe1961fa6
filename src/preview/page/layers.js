// Hiding layers and groups, and showing one alone. The file is not changed by either.

import { iconButton, make, setIcon } from "./dom.js";
import { inheritedAt, isSame, layersOf, valueAt } from "./tree.js";

/** @import { Control, Field, Path, Table, Value } from "./types.js" */

/** @type {(tree: Table, group: Value | undefined, sought: string, depth?: number) => boolean} */
const isWithin = (tree, group, sought, depth = 0) =>
  typeof group === "string" &&
  depth < 32 &&
  (group === sought || isWithin(tree, valueAt(tree, ["group", group, "group"]), sought, depth + 1));

/** @type {(field: Field) => Control | undefined} The buttons of a layer's or a group's row. */
export function layerTools({ path, label, inspector }) {
  if (path.length !== 2 || (path[0] !== "layer" && path[0] !== "group")) return undefined;
  const { store } = inspector;
  const all = () => layersOf(inspector.tree);
  const groupOf = (/** @type {{ layer: Table, path: Path }} */ { layer, path }) =>
    layer.group ?? inheritedAt(inspector.tree, path).group;
  const own = () =>
    all().filter((it) =>
      path[0] === "layer" ? isSame(it.path, path) : isWithin(inspector.tree, groupOf(it), String(path[1])),
    );
  const shows = (/** @type {{ name: string, layer: Table }} */ { name, layer }) =>
    Object.hasOwn(store.view.visible, name) ? store.view.visible[name] : layer.visible !== false;
  /** @type {(visible: boolean) => Record<string, boolean>} Showing a group spares the layers that the file hides. */
  const ownAs = (visible) =>
    Object.fromEntries(
      own().map(({ name, layer }) => [name, visible && (path[0] === "layer" || layer.visible !== false)]),
    );
  const alone = () => ({ ...Object.fromEntries(all().map(({ name }) => [name, false])), ...ownAs(true) });
  const isAlone = () =>
    all().length > own().length &&
    Object.entries(alone()).every(([name, visible]) => store.view.visible[name] === visible);

  const eye = iconButton("eye", `Hide ${label}`, () =>
    store.look({ visible: { ...store.view.visible, ...ownAs(!own().some(shows)) } }),
  );
  const solo = iconButton("solo", `Show ${label} alone`, () =>
    store.look({ visible: isAlone() ? {} : alone() }),
  );
  const element = make("div", { className: "tools" }, solo, eye);
  const update = () => {
    const isHidden = !own().some(shows);
    setIcon(eye, isHidden ? "shut" : "eye");
    eye.ariaPressed = String(isHidden);
    solo.ariaPressed = String(isAlone());
    element.parentElement?.classList.toggle("unseen", isHidden);
  };
  return { element, update };
}
