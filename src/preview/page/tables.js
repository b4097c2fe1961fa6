// The controls that hold rows: tables of keys, lists, and tables whose names the user gives.

import { arrange, make, offer } from "./dom.js";
import { formFor, formsOf, inWords, keysFor, tagOf } from "./kinds.js";
import { ordered } from "./numbers.js";
import { completed, firstValue, sample } from "./samples.js";
import { inheritedAt, isTable, nameOf } from "./tree.js";

/** @import { Control, Field, Form, FormOf, Key, Place, Table, Value } from "./types.js" */
/** @typedef {{ id: string, place: Place, value: Value }} Child */

/** Forms of a random value, which no table has both of. */
const RIVALS = [
  ["min", "one_of"],
  ["max", "one_of"],
  ["at_least", "one_of"],
  ["at_most", "one_of"],
];

/** @type {(field: Field, step: string | number, name?: string) => Pick<Place, "path" | "named" | "set">} */
export function inside(field, step, name) {
  const path = [...field.path, step];
  return {
    path,
    named: [...field.named, name ?? step],
    set: (value) => field.inspector.store.edit({ path, value }),
  };
}

/**
 * Keeps a row for each child, for as long as its id lasts.
 * @type {(field: Field, adder: HTMLElement, childrenOf: (value: Value) => Child[]) => Control}
 */
function rowsOf(field, adder, childrenOf) {
  const element = make("div", { className: "rows" });
  /** @type {Map<string, Control>} */
  let rows = new Map();
  adder.classList.add("adder");
  /** @type {Control["update"]} */
  const update = (value) => {
    const children = childrenOf(value);
    rows = new Map(children.map(({ id, place }) => [id, rows.get(id) ?? field.inspector.row(place)]));
    arrange(element, [...[...rows.values()].map((row) => row.element), adder]);
    for (const child of children) rows.get(child.id)?.update(child.value);
  };
  return { element, update };
}

/** @type {(text: string, choose: (value: string) => void) => HTMLSelectElement} */
function chooser(text, choose) {
  const select = make("select", { ariaLabel: text });
  select.onchange = () => {
    const chosen = select.value;
    select.value = "";
    choose(chosen);
  };
  return select;
}

/**
 * `has` says which keys are listed here, if not all are.
 * @type {(field: Field, form: { keys: Key[] }, has?: (name: string) => boolean) => Control}
 */
export function table(field, { keys }, has = () => true) {
  const { inspector } = field;
  /** @type {Table} */
  let now = {};
  /** @type {Table} */
  let inherited = {};
  // A layer that is `like` another has the keys of a variant that it need not name.
  const ownKeys = () => keysFor(keys, { ...inherited, ...now });
  const keyOf = (/** @type {string} */ name) => [...ownKeys(), ...keys].find((key) => key.name === name);

  /** @type {(name: string, value: Value) => void} Another variant has other keys. */
  const setVariant = (name, value) => {
    const next = completed(keys, { ...now, [name]: value }, inspector.scene);
    const gone = Object.keys(now).filter((name) => !(name in next));
    field.set(next);
    if (gone.length)
      inspector.store.tell(
        `${inWords(String(value))} has no ${gone.join(" or ")}. Undo brings back what was there.`,
      );
  };
  /** @type {(name: string) => Place["set"]} */
  const setter = (name) => (value) => {
    if (value !== undefined && keys.some((key) => key.only?.tag === name)) return setVariant(name, value);
    if (value === undefined || (name !== "min" && name !== "max") || !("min" in now && "max" in now))
      return inside(field, name).set(value);
    field.set({ ...now, ...ordered({ min: now.min, max: now.max, [name]: value }, name) });
  };
  const adder = chooser("Add a key", (name) => {
    const key = keyOf(name);
    if (!key) return;
    inspector.reveal(inside(field, name).named);
    const taken = inherited[name];
    if (taken === undefined || formFor(formsOf(key.kind), taken).is === "raw")
      return setter(name)(firstValue(key, inspector.scene));
    // The picture stays as it is. An empty table goes on following the other layer's.
    inside(field, name).set(key.kind.is === "table" ? {} : taken);
  });
  return rowsOf(field, adder, (value) => {
    now = isTable(value) ? value : {};
    inherited = inheritedAt(inspector.tree, field.path);
    const isRival = (/** @type {string} */ name) =>
      RIVALS.some((pair) => pair.includes(name) && pair.some((other) => other in now));
    const absent = ownKeys().filter(({ name }) => !(name in now) && !isRival(name) && has(name));
    offer(adder, [
      ["", "+ Add a key"],
      ...absent
        .map(({ name, help }) => /** @type {[string, string, string]} */ ([name, inWords(name), help]))
        .sort(),
    ]);
    adder.hidden = !absent.length;
    return Object.entries(now)
      .filter(([name]) => has(name))
      .map(([name, value]) => {
        const definition = keyOf(name);
        // The ends of a range keep to the bounds of the key that it is for.
        const kind =
          (name === "min" || name === "max" ? keyOf("at_least") : undefined)?.kind ??
          definition?.kind ??
          null;
        const place = {
          ...inside(field, name),
          set: setter(name),
          label: inWords(name),
          help: definition?.help ?? "",
          kind,
          definition,
        };
        return { id: `${name} ${definition && keys.indexOf(definition)}`, place, value };
      });
  });
}

/**
 * A button that adds an item, or a choice if items come in variants.
 * @type {(field: Field, forms: Form[], add: (value: Value) => void) => HTMLElement}
 */
function itemAdder(field, forms, add) {
  const [form, name] = [forms[0], String(field.path.at(-1))];
  const [tag, text] = [
    tagOf(form),
    `Add ${{ params: "a parameter", layer: "a layer", group: "a group" }[name] ?? "one"}`,
  ];
  const [words] = formsOf(tag?.kind ?? null);
  const fresh = (/** @type {Form} */ form) => sample(form, name, field.inspector.scene);
  if (tag && form.is === "table" && words.is === "word") {
    const select = chooser(text, (word) =>
      add(completed(form.keys, { [tag.name]: word }, field.inspector.scene)),
    );
    offer(select, [
      ["", `+ ${text}`],
      ...words.words.map(
        ([word, help]) => /** @type {[string, string, string]} */ ([word, inWords(word), help]),
      ),
    ]);
    return select;
  }
  if (name !== "params")
    return make("button", { type: "button", onclick: () => add(fresh(form)) }, `+ ${text}`);
  const select = chooser(text, (index) => add(fresh(forms[Number(index)])));
  offer(select, [
    ["", `+ ${text}`],
    ...forms.map(({ label }, index) => /** @type {[string, string]} */ ([String(index), label])),
  ]);
  return select;
}

/** @type {(field: Field, form: FormOf<"list">) => Control} */
export function list(field, { item }) {
  /** @type {Value[]} */
  let now = [];
  const adder = itemAdder(field, formsOf(item), (fresh) => {
    const last = now.at(-1);
    // A keyframe goes on from the last.
    const value = isTable(last) && typeof last.time === "number" ? { ...last, time: last.time + 1 } : fresh;
    const place = inside(field, now.length, nameOf(value));
    field.inspector.reveal(place.named);
    if (now.length) place.set(value);
    else field.set([value]);
  });
  return rowsOf(field, adder, (value) => {
    now = Array.isArray(value) ? value : [];
    return now.map((value, index) => {
      const [name, variant] = [
        nameOf(value),
        isTable(value) && typeof value.type === "string" && inWords(value.type),
      ];
      const label =
        name ?? (variant || `${isTable(value) && "time" in value ? "Keyframe " : ""}${index + 1}`);
      return {
        id: `${index} ${label}`,
        place: { ...inside(field, index, name), label, help: field.help, kind: item },
        value,
      };
    });
  });
}

/** @type {(field: Field, form: FormOf<"map">) => Control} */
export function map(field, { item }) {
  /** @type {Table} */
  let now = {};
  const adder = itemAdder(field, formsOf(item), (value) => {
    const name = prompt("Its name:")?.trim();
    if (!name) return;
    if (Object.hasOwn(now, name)) return field.inspector.store.tell(`There is one named ${name} already.`);
    field.inspector.reveal(inside(field, name).named);
    inside(field, name).set(value);
  });
  return rowsOf(field, adder, (value) => {
    now = isTable(value) ? value : {};
    return Object.entries(now).map(([name, value]) => ({
      id: name,
      place: { ...inside(field, name), label: name, help: field.help, kind: item },
      value,
    }));
  });
}
