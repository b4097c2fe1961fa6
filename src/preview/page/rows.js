// One key's row: its label, the control for its value's form, its menu and its error.

import { color } from "./colors.js";
import { curve } from "./curve.js";
import { make, offer, write } from "./dom.js";
import { choice, raw, text, toggle } from "./fields.js";
import { gradient } from "./gradient.js";
import { formFor, formsOf, inWords } from "./kinds.js";
import { layerTools } from "./layers.js";
import { number, range, vector } from "./numbers.js";
import { sample } from "./samples.js";
import { list, map, table } from "./tables.js";
import { isSame, isTable, startsWith, valueAt } from "./tree.js";

/** @import { Inspector } from "./inspector.js" */
/** @import { Control, Field, Form, Place, Value } from "./types.js" */

/** @type {{ [Is in Form["is"]]: (field: Field, form: any) => Control }} */
const CONTROLS = {
  number,
  range,
  vector,
  switch: toggle,
  text,
  formula: text,
  color,
  raw,
  word: choice,
  name: choice,
  curve,
  gradient,
  list,
  map,
  table,
};

/** @param {Form} form */
const folds = ({ is }) => is === "table" || is === "list" || is === "map";

/** @type {(value: Value, sought: string) => boolean} */
const mentions = (value, sought) =>
  isTable(value)
    ? Object.entries(value).some(
        ([name, inner]) =>
          `${name} ${inWords(name)} ${name === "name" ? inner : ""}`.toLowerCase().includes(sought) ||
          mentions(inner, sought),
      )
    : Array.isArray(value) && value.some((item) => mentions(item, sought));

/** @type {(value: Value) => string} A few words for what is folded away. */
function gist(value) {
  if (Array.isArray(value))
    return value.every((item) => isTable(item) && item.type)
      ? value.map(gist).join(", ")
      : String(value.length);
  if (!isTable(value)) return "";
  const variant = value.type ?? value.shape ?? valueAt(value, ["draw", "shape"]);
  return [variant, value.group && `in ${value.group}`].filter((part) => typeof part === "string").join(" ");
}

/** @implements {Control} */
export class Row {
  element = make("div", { className: "row" });
  #field;
  #forms;
  #menu = make("select", { className: "menu", title: "Change its form, reset it or remove it" });
  #error = make("p", { className: "mistake", role: "alert" });
  #gist = make("span", { className: "gist" });
  #complaint = "";
  /** @type {Value} */ #value = null;
  /** @type {Form | undefined} */ #form;
  /** @type {Control | undefined} */ #control;
  /** @type {Control | undefined} */ #tools;
  /** @type {HTMLButtonElement | undefined} */ #opener;

  /**
   * @param {Inspector} inspector
   * @param {Place} place
   */
  constructor(inspector, place) {
    const complain = (/** @type {string} */ message) => {
      this.#complaint = message;
      this.#showError();
    };
    /** @type {Field} */
    this.#field = { ...place, inspector, complain };
    this.#forms = formsOf(place.kind);
    this.element.dataset.key = place.named.join(".");
    this.#menu.ariaLabel = `${place.label}, options`;
    this.#menu.onchange = () => this.#choose(this.#menu.value);
    for (const type of ["pointerover", "focusin"]) {
      this.element.addEventListener(type, (event) => {
        event.stopPropagation();
        inspector.explain(place);
      });
    }
  }

  /** @param {Value} value */
  update(value) {
    const { inspector, named, label } = this.#field;
    const [form, { sought, store }] = [formFor(this.#forms, value), inspector];
    const isNamed = `${named.join(".")} ${label}`.toLowerCase().includes(sought);
    this.#value = value;
    this.element.hidden = !isNamed && !mentions(value, sought);
    if (this.element.hidden) return;
    const hadFocus = this.element.contains(document.activeElement);
    if (form !== this.#form) this.#build(form);
    const isOverridden = inspector.isOverridden(this.#field);
    this.element.classList.toggle("changed", !isSame(value, valueAt(store.state.file.tree, named)));
    this.element.classList.toggle("overridden", isOverridden);
    const isOpen = !folds(form) || inspector.isOpen(this.#field, value) || sought !== "";
    if (isOpen && !this.#control) {
      this.#control = CONTROLS[form.is](this.#field, form);
      this.#control.element.classList.add("control");
      this.element.append(this.#control.element, ...(folds(form) ? [] : [this.#menu, this.#error]));
    }
    if (this.#opener) this.#opener.ariaExpanded = String(isOpen);
    if (this.#control) Object.assign(this.#control.element, { hidden: !isOpen, inert: isOverridden });
    if (isOpen) this.#control?.update(value);
    this.#tools?.update(value);
    write(this.#gist, folds(form) && inWords(gist(value)) !== label ? gist(value) : "");
    this.#offer(form);
    this.#showError();
    const isLost = hadFocus && !this.element.contains(document.activeElement);
    if (inspector.takeReveal(named) || isLost) this.#focus();
  }

  /** @param {Form} form */
  #build(form) {
    const { inspector, label, help } = this.#field;
    const name = make("span", { className: "label", title: help }, label);
    [this.#form, this.#control, this.#opener, this.#complaint] = [form, undefined, undefined, ""];
    this.element.dataset.form = form.is;
    this.element.classList.toggle("folder", folds(form));
    if (!folds(form)) {
      name.ondblclick = () => this.#choose("reset");
      return this.element.replaceChildren(name);
    }
    const onclick = () => inspector.setOpen(this.#field.named, this.#opener?.ariaExpanded !== "true");
    this.#opener = make("button", { className: "opener", type: "button", onclick }, name, this.#gist);
    this.#tools = layerTools(this.#field);
    const head = make(
      "div",
      { className: "head" },
      this.#opener,
      ...(this.#tools ? [this.#tools.element] : []),
      this.#menu,
    );
    this.element.replaceChildren(head, this.#error);
  }

  #focus() {
    const first =
      this.#control?.element.closest("textarea, select, input") ??
      this.#opener ??
      this.element.querySelector("input, button");
    this.element.scrollIntoView({ block: "nearest" });
    if (first instanceof HTMLElement) first.focus({ preventScroll: true });
  }

  /** @param {Form} form */
  #offer(form) {
    const isFirst = /** @type {(other: Form, index: number) => boolean} */ (other, index) =>
      other.label !== form.label && this.#forms.findIndex(({ label }) => label === other.label) === index;
    // A list would lose all but its first item.
    const isFixed = form.is === "list" && Array.isArray(this.#value) && this.#value.length > 1;
    /** @type {([string, string] | false)[]} */
    const options = [
      ["", "⋯"],
      ...this.#forms.map(
        (other, index) =>
          !isFixed &&
          isFirst(other, index) &&
          /** @type {[string, string]} */ ([String(index), `Make it: ${other.label.toLowerCase()}`]),
      ),
      form.is === "vector" &&
        form.most > form.least &&
        Array.isArray(this.#value) &&
        this.#value.length < form.most && ["deepen", "Give it a z"],
      this.element.classList.contains("changed") && ["reset", "Back to the saved value"],
      !this.#field.definition?.required && ["remove", "Remove"],
    ];
    offer(
      this.#menu,
      options.filter((option) => option !== false),
    );
    this.#menu.disabled = this.#menu.length < 2;
  }

  /** @param {string} option */
  #choose(option) {
    const { inspector, named, path, set } = this.#field;
    this.#menu.value = "";
    inspector.store.endGesture();
    if (option === "remove") set(undefined);
    else if (option === "reset") set(valueAt(inspector.store.state.file.tree, named));
    else if (option === "deepen") set([this.#value, 0].flat());
    else set(sample(this.#forms[Number(option)], String(path.at(-1)), inspector.scene, this.#value));
  }

  #showError() {
    const { mistake } = this.#field.inspector.store.state;
    const isInside = !!mistake && startsWith(mistake.path, this.#field.path);
    const isOwn = isInside && (!this.#opener || mistake.path.length === this.#field.path.length);
    this.element.classList.toggle("wrong", isInside || this.#complaint !== "");
    write(this.#error, this.#complaint || (isOwn ? mistake.message : ""));
    this.#error.hidden = !this.#error.textContent;
  }
}
