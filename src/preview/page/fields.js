// The controls for texts, formulas, words, names and switches.

import { json, parse } from "./api.js";
import { make, offer } from "./dom.js";
import { inWords } from "./kinds.js";
import { namesOf } from "./samples.js";

/** @import { Control, Field, FormOf } from "./types.js" */

/**
 * A box that keeps what is typed until `take` has it. `take` returns what is wrong with a text, if
 * anything is.
 * @type {(field: Field, box: HTMLInputElement | HTMLTextAreaElement, take: (text: string) => string | void) => Control<string>}
 */
export function typed(field, box, take) {
  let [shown, resets] = ["", field.inspector.store.resets];
  /** @param {string} complaint */
  const mark = (complaint) => {
    if (complaint || box.ariaInvalid === "true") field.complain(complaint);
    box.ariaInvalid = String(complaint !== "");
    box.toggleAttribute("data-typed", complaint !== "");
  };
  const restore = () => {
    if (box.value !== shown) box.value = shown;
    mark("");
  };
  box.spellcheck = false;
  box.ariaLabel ??= field.label;
  box.oninput = () => box.toggleAttribute("data-typed", true);
  box.onchange = () => {
    if (!box.hasAttribute("data-typed")) return;
    const text = box.value;
    field.inspector.store.endGesture();
    const complaint = take(text) ?? "";
    // What was taken may have changed nothing, or have been put in order.
    if (complaint) mark(complaint);
    else restore();
  };
  box.onkeydown = (event) => {
    if (event.key === "Escape") restore();
    if (event.key !== "Enter" || event.shiftKey) return;
    event.preventDefault();
    box.dispatchEvent(new Event("change"));
  };
  /** @param {string} text */
  const update = (text) => {
    const isStale =
      resets !== field.inspector.store.resets || (text !== shown && document.activeElement !== box);
    [shown, resets] = [text, field.inspector.store.resets];
    if (isStale || !box.hasAttribute("data-typed")) restore();
  };
  return { element: box, update };
}

/** @type {(field: Field, form: FormOf<"text" | "formula">) => Control} */
export function text(field, form) {
  const box = make("textarea", { rows: 1, className: form.label === "Formula" ? "code" : "" });
  const { element, update } = typed(field, box, (text) => {
    if (form.is !== "formula" || text.startsWith("=")) return field.set(text);
    field.set(text.trim() && Number.isFinite(Number(text)) ? Number(text) : `=${text}`);
  });
  return { element, update: (value) => update(String(value)) };
}

/** @type {(field: Field) => Control} For what fits no form, as a misspelt key does. */
export function raw(field) {
  const { element, update } = typed(field, make("textarea", { rows: 1, className: "code" }), (text) => {
    try {
      field.set(parse(text) ?? undefined);
    } catch {
      return 'Write it as JSON, such as 2, "red" or [0, 10].';
    }
  });
  return { element, update: (value) => update(json(value)) };
}

/** @type {(field: Field, form: FormOf<"word" | "name">) => Control} */
export function choice(field, form) {
  const element = make("select", { ariaLabel: field.label, onchange: () => field.set(element.value) });
  /** @type {Control["update"]} */
  const update = (value) => {
    /** @type {[string, string, string?][]} */
    const options =
      form.is === "word"
        ? form.words.map(([word, help]) => [word, inWords(word), help.trim()])
        : namesOf(form.is === "name" ? form.of : "", field.inspector.tree).map((name) => [name, name]);
    if (options.every(([word]) => word !== value)) options.unshift([String(value), String(value)]);
    offer(element, options);
    element.value = String(value);
    element.title = element.selectedOptions[0].title;
  };
  return { element, update };
}

/** @type {(field: Field) => Control} */
export function toggle(field) {
  const element = make("input", { type: "checkbox", role: "switch", ariaLabel: field.label });
  element.onchange = () => field.set(element.checked);
  return { element, update: (value) => void (element.checked = value === true) };
}
