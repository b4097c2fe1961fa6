// The keys' definitions, and the forms that each key's value can take.

import { get } from "./api.js";
import { isFormula, isTable } from "./tree.js";

/** @import { Bounds, Form, Key, Kind, Table, Value } from "./types.js" */

/** @type {Form} */ const FORMULA = { is: "formula", label: "Formula" };
/** @type {Form} */ const COLOR = { is: "color", label: "Colour" };
/** @type {Form} */ const RAW = { is: "raw", label: "As written" };
/** @type {Bounds} */ const ANY = { least: -1e9, most: 1e9, whole: false };
/** What a table is called, by a key that it has. */
const TABLES = { min: "Random", keyframes: "Keyframes", track: "Follow a track" };
/** @type {WeakMap<Kind, Form[]>} */
const known = new WeakMap();

/** @returns {Promise<Key[]>} The keys of a scene's top level. */
export async function loadKeys() {
  const kinds = await get("kinds");
  for (const kind of kinds) {
    if ("item" in kind) kind.item = kinds[kind.item];
    if ("kinds" in kind) kind.kinds = kind.kinds.map((/** @type {number} */ index) => kinds[index]);
    for (const key of kind.keys ?? []) key.kind = kinds[key.kind];
  }
  return kinds.at(-1).keys;
}

/**
 * The simplest comes first.
 * @param {Kind | null} kind
 */
export function formsOf(kind) {
  if (!kind) return [];
  let forms = known.get(kind);
  if (!forms) {
    forms = plainForms(kind);
    const takesFormula = forms.some(({ is }) =>
      ["number", "switch", "vector", "color", "curve", "gradient"].includes(is),
    );
    known.set(kind, (forms = takesFormula ? [...forms, FORMULA] : forms));
  }
  return forms;
}

/** @type {(kind: Kind) => Form[]} */
function plainForms(kind) {
  switch (kind.is) {
    case "number":
      return [{ is: "number", label: "Number", bounds: kind }];
    case "switch":
      return [{ is: "switch", label: "On or off" }];
    case "text":
      return [{ is: "text", label: "Text" }];
    case "word":
      return [
        {
          is: "word",
          label: kind.words.length > 1 ? "Choice" : inWords(kind.words[0][0]),
          words: kind.words,
        },
      ];
    case "map":
      return [{ is: "map", label: "Names", item: kind.item }];
    case "either":
      return kind.kinds.flatMap(plainForms);
    case "table":
      return tableForms(kind.keys);
    case "called":
      return calledForms(kind.name, kind.item);
    case "list": {
      const { item, least, most } = kind;
      const [part] = plainForms(item);
      if (most && part.is === "number")
        return [{ is: "vector", label: "Vector", bounds: part.bounds, least, most }];
      // One item may stand for a list of one.
      return [{ is: "list", label: "List", item }, ...(most ? [] : plainForms(item))];
    }
  }
}

/** @type {(keys: Key[]) => Form[]} */
function tableForms(keys) {
  const [, label = "Table"] = Object.entries(TABLES).find(([name]) => keys[0]?.name === name) ?? [];
  // The ends of a range may pass the key's bounds, which only this key keeps to.
  const [end] = formsOf(keys.find(({ name }) => name === "at_least")?.kind ?? null);
  /** @type {Form[]} */
  const range = end?.is === "number" ? [{ is: "range", label: "Random range", bounds: end.bounds }] : [];
  return [...range, { is: "table", label: range.length ? "Random, in full" : label, keys }];
}

/** @type {(name: string, kind: Kind) => Form[]} */
function calledForms(name, kind) {
  if (name === "colour") return [COLOR];
  if (name === "formula") return [{ is: "text", label: "Formula" }];
  if (kind.is === "text" && name.startsWith("name of a "))
    return [{ is: "name", label: "Name", of: name.slice(10) }];
  const forms = plainForms(kind);
  if (name === "number, vector, colour or text") return forms.toSpliced(2, 0, COLOR);
  const isOverLife = kind.is === "either" && name.startsWith("curve of ");
  const stop = forms.find((form) => form.is === "table" && form.keys.some((key) => key.name === "ease"));
  if (stop?.is !== "table" || !(isOverLife || name === "keyframes")) return forms;
  const [[value], [ease]] = ["value", "ease"].map((name) =>
    formsOf(stop.keys.find((key) => key.name === name)?.kind ?? null),
  );
  const others = forms.filter((form) => form.is !== "curve" && form.is !== "gradient" && form !== stop);
  const shared = { eases: ease.is === "word" ? ease.words : [], isOverLife };
  if (value.is === "number")
    return [{ is: "curve", label: "Curve", bounds: value.bounds, ...shared }, ...others];
  return value.is === "color"
    ? [{ is: "gradient", label: "Gradient", bounds: ANY, ...shared }, ...others]
    : others;
}

/** @type {(form: Form, value: Value) => number} How well it fits: 0 if not at all. */
function fit(form, value) {
  const items = Array.isArray(value) ? value : null;
  const stops = () =>
    items?.map((item) => (isTable(item) && typeof item.time === "number" ? item.value : item));
  switch (form.is) {
    case "number":
      return +(typeof value === "number" || typeof value === "bigint");
    case "switch":
      return +(typeof value === "boolean");
    case "formula":
      return isFormula(value) ? 5 : 0;
    case "word":
      return typeof value === "string" ? (form.words.some(([word]) => word === value) ? 4 : 1) : 0;
    case "color":
      return typeof value === "string" ? (value.startsWith("#") ? 3 : 1) : 0;
    case "text":
    case "name":
      return typeof value === "string" ? 2 : 0;
    case "vector":
      return items &&
        items.length >= form.least &&
        items.length <= form.most &&
        items.every((item) => typeof item === "number" || isFormula(item))
        ? 3
        : 0;
    case "curve":
      return items?.length && stops()?.every((stop) => typeof stop === "number") ? 3 : 0;
    case "gradient":
      return items?.length && stops()?.every((stop) => typeof stop === "string" && !isFormula(stop)) ? 3 : 0;
    case "list":
      return items ? (items.every((item) => formFor(formsOf(form.item), item) !== RAW) ? 2 : 1) : 0;
    case "range":
      return isTable(value) &&
        Object.keys(value).length === 2 &&
        typeof value.min === "number" &&
        typeof value.max === "number"
        ? Infinity
        : 0;
    case "table":
      return isTable(value) ? 1 + form.keys.filter(({ name }) => name in value).length : 0;
    case "map":
      return +isTable(value);
    case "raw":
      return 0;
  }
}

/** @type {(forms: Form[], value: Value) => Form} */
export function formFor(forms, value) {
  const fits = forms.map((form) => fit(form, value));
  const best = Math.max(0, ...fits);
  return best ? forms[fits.indexOf(best)] : RAW;
}

/**
 * Those that go with the variant that a table is of.
 * @type {(keys: Key[], table: Table) => Key[]}
 */
export const keysFor = (keys, table) =>
  keys.filter(({ only }) => {
    const word = only && (table[only.tag] ?? keys.find(({ name }) => name === only.tag)?.default);
    return !only || only.words.includes(String(word));
  });

/** @type {Record<string, string>} */
const WORDS = {
  fps: "Frames a second",
  params: "Parameters",
  min: "From",
  max: "To",
  in_3d: "In 3D",
  $schema: "Schema",
  r: "Red",
  g: "Green",
  b: "Blue",
  a: "Alpha",
};

/** @param {string} name */
export function inWords(name) {
  const words = name.replace(/[_-]/g, " ").replace(/\bcolor/g, "colour");
  return Object.hasOwn(WORDS, name) ? WORDS[name] : words.charAt(0).toUpperCase() + words.slice(1);
}

/** @type {(form: Form) => Key | undefined} The key that a new table must choose its variant with. */
export const tagOf = (form) =>
  form.is === "table"
    ? form.keys.find(({ name, required }) => required && form.keys.some((key) => key.only?.tag === name))
    : undefined;
