// First values for a key that is added, or that changes its form.

import { clamp } from "./dom.js";
import { formFor, formsOf, keysFor, tagOf } from "./kinds.js";
import { isTable, layersOf } from "./tree.js";

/** @import { Form, Key, Table, Value } from "./types.js" */
/** @typedef {{ tree: Table, canvas: number[] }} Scene */

/** @type {Record<string, Value>} Where 1 would show nothing. */
const USUAL = {
  size: 40,
  radius: 40,
  speed: 60,
  strength: 200,
  rate: 20,
  burst: 30,
  pool: 30,
  max_alive: 100,
  max_speed: 200,
  amount: 0.5,
  width: 4,
  max_width: 200,
};

/**
 * The names that a reference can have. `of` is such as "layer or a group".
 * @type {(of: string, tree: Table) => string[]}
 */
export const namesOf = (of, tree) =>
  of.split(" or a ").flatMap((what) => {
    const table = tree[what === "key" ? "keys" : what];
    return what === "layer"
      ? layersOf(tree).map(({ name }) => name)
      : Object.keys(isTable(table) ? table : {});
  });

/** @type {(key: Key, scene: Scene) => Value} */
export function firstValue(key, scene) {
  // The list's own + then asks which, where a first item would be a guess.
  if (key.kind.is === "list" && !key.kind.least && formsOf(key.kind.item).some(tagOf)) return [];
  const isEmpty = key.default === null || (Array.isArray(key.default) && !key.default.length);
  return isEmpty ? sample(formsOf(key.kind)[0], key.name, scene) : key.default;
}

/**
 * The table with the keys that its variant needs, and without those of other variants.
 * @type {(keys: Key[], table: Table, scene: Scene) => Table}
 */
export function completed(keys, table, scene) {
  const own = keysFor(keys, table);
  const stays = /** @type {(entry: [string, Value]) => boolean} */ ([name, value]) => {
    const key = own.find((key) => key.name === name);
    return key
      ? !key.only || formFor(formsOf(key.kind), value).is !== "raw"
      : keys.every((key) => key.name !== name);
  };
  const kept = Object.fromEntries(Object.entries(table).filter(stays));
  const missing = own.find((key) => key.required && !(key.name in kept));
  return missing ? completed(keys, { ...kept, [missing.name]: firstValue(missing, scene) }, scene) : kept;
}

/** @type {(value: Value | undefined) => Value | undefined} One plain value, out of any form. */
function essence(value) {
  if (isTable(value))
    return essence(
      value.min ??
        value.value ??
        value.keyframes ??
        (Array.isArray(value.one_of) ? value.one_of[0] : undefined),
    );
  return Array.isArray(value) && value.some((item) => typeof item !== "number") ? essence(value[0]) : value;
}

/**
 * A value of this form for the key `name`, which keeps what it can of the `old` one.
 * @type {(form: Form, name: string, scene: Scene, old?: Value) => Value}
 */
export function sample(form, name, scene, old) {
  const plain = essence(old);
  const inner = /** @type {(key: Key | undefined) => Value} */ (key) =>
    sample(formsOf(key?.kind ?? null)[0], name, scene, plain);
  const number = (/** @type {{ least: number, most: number }} */ { least, most }) =>
    clamp(Number(typeof plain === "number" ? plain : (USUAL[name] ?? 1)), least, most);
  const color = typeof plain === "string" && !plain.startsWith("=") ? plain : "#ffffff";
  switch (form.is) {
    case "number":
      return form.bounds.whole ? Math.ceil(number(form.bounds)) : number(form.bounds);
    case "range":
      return { min: number(form.bounds), max: number(form.bounds) };
    case "vector": {
      if (Array.isArray(plain) && plain.length >= form.least && plain.length <= form.most) return plain;
      return name === "position" || name === "target"
        ? scene.canvas.map((side) => side / 2)
        : Array(form.least).fill(clamp(40, form.bounds.least, form.bounds.most));
    }
    case "switch":
      return true;
    case "color":
      return color;
    case "word":
      return form.words[0][0];
    case "name":
      return namesOf(form.of, scene.tree)[0] ?? "";
    case "text":
      return name === "name"
        ? freeName(namesOf("layer", scene.tree))
        : name === "text"
          ? "Text"
          : name === "path"
            ? form.label === "Formula"
              ? "0"
              : "M0 0L40 20L0 40Z"
            : "";
    case "formula":
      return `=${Array.isArray(plain) ? `[${plain.join(", ")}]` : String(plain ?? 1).replace(/^=/, "")}`;
    case "curve":
    case "gradient": {
      const value = form.is === "curve" ? number(form.bounds) : color;
      return form.isOverLife ? [value, value] : [0, 1].map((time) => ({ time, value }));
    }
    case "list": {
      const [item] = formsOf(form.item);
      return [
        old !== undefined && formFor(formsOf(form.item), old).is !== "raw"
          ? old
          : sample(item, name, scene, plain),
      ];
    }
    case "table": {
      const key = (/** @type {string} */ name) => form.keys.find((key) => key.name === name);
      if (Array.isArray(old) && isTable(old[0]) && !("time" in old[0])) return old[0];
      if (key("one_of"))
        return form.label === "Random"
          ? { min: inner(key("min")), max: inner(key("max")) }
          : { one_of: [inner(key("min"))] };
      if (key("ease") && key("time")) return { time: 0, value: inner(key("value")) };
      if (key("keyframes")) return { keyframes: inner(key("keyframes")) };
      if (key("gradient")) return { gradient: [color, "#000000"] };
      /** @type {Table} A new layer should show at once. */
      const start = key("emit")
        ? {
            name: freeName(namesOf("layer", scene.tree)),
            emit: { rate: 30 },
            speed: 80,
            draw: { size: 6, color: "#ffb347" },
          }
        : {};
      return completed(form.keys, start, scene);
    }
    case "map":
    case "raw":
      return {};
  }
}

/** @param {string[]} taken */
function freeName(taken) {
  let number = taken.length + 1;
  while (taken.includes(`layer${number}`)) number++;
  return `layer${number}`;
}
