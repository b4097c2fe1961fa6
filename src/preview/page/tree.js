// A scene's values.

import { json } from "./api.js";

/** @import { Edit, Path, Table, Value } from "./types.js" */

/** @type {(value: unknown) => value is Table} */
export const isTable = (value) => typeof value === "object" && value !== null && !Array.isArray(value);

/** @type {(value: unknown) => value is string} */
export const isFormula = (value) => typeof value === "string" && value.startsWith("=");

/** @type {(a: unknown, b: unknown) => boolean} */
export const isSame = (a, b) => a === b || json(a) === json(b);

/** @type {(path: Path, start: Path) => boolean} */
export const startsWith = (path, start) => start.every((step, index) => step === path[index]);

/** @type {(item: Value | undefined) => string | undefined} */
export const nameOf = (item) => (isTable(item) && typeof item.name === "string" ? item.name : undefined);

/**
 * A list's item goes by its index or its name.
 * @type {(tree: Value | undefined, path: Path) => Value | undefined}
 */
export function valueAt(tree, [step, ...rest]) {
  if (step === undefined) return tree;
  if (isTable(tree)) return valueAt(Object.hasOwn(tree, step) ? tree[step] : undefined, rest);
  if (!Array.isArray(tree)) return undefined;
  return valueAt(typeof step === "number" ? tree[step] : tree.find((item) => nameOf(item) === step), rest);
}

/**
 * A copy with the edit made, as the server will make it.
 * @type {(tree: Value | undefined, edit: Edit) => Value | undefined}
 */
export function edited(tree, { path: [step, ...rest], value }) {
  if (step === undefined) return value;
  const inner = edited(valueAt(tree, [step]), { path: rest, value });
  if (Array.isArray(tree)) {
    const index = typeof step === "number" ? step : tree.findIndex((item) => nameOf(item) === step);
    return tree.toSpliced(index < 0 ? tree.length : index, 1, ...(inner === undefined ? [] : [inner]));
  }
  /** @type {Table} */
  const table = { ...(isTable(tree) ? tree : {}), [step]: inner ?? null };
  if (inner === undefined) delete table[step];
  return table;
}

/**
 * Each layer with its path. One table may stand for a list of one.
 * @type {(tree: Table) => { layer: Table, name: string, path: Path }[]}
 */
export function layersOf({ layer: all }) {
  const listed = Array.isArray(all)
    ? all.map((layer, index) => ({ layer, path: ["layer", index] }))
    : [{ layer: all, path: ["layer"] }];
  return listed.flatMap(({ layer, path }) =>
    isTable(layer) ? [{ layer, path, name: nameOf(layer) ?? "" }] : [],
  );
}

/** What a layer never takes from another. */
const OWN = ["name", "visible", "like"];

/**
 * The keys that a table of a layer has from the layers that this one is `like`.
 * @type {(tree: Table, path: Path) => Table}
 */
export function inheritedAt(tree, [top, index, ...rest]) {
  // A list is taken whole or not at all.
  if (top !== "layer" || typeof index !== "number" || rest.some((step) => typeof step === "number"))
    return {};
  const line = [valueAt(tree, [top, index])];
  for (let like; typeof (like = valueAt(line.at(-1), ["like"])) === "string";) {
    const model = valueAt(tree, [top, like]);
    if (line.includes(model)) break;
    line.push(model);
  }
  const tables = line.slice(1).map((model) => valueAt(model, rest));
  const entries = tables.filter(isTable).reverse().flatMap(Object.entries);
  return Object.fromEntries(entries.filter(([name]) => rest.length || !OWN.includes(name)));
}
