// The controls for numbers, ranges and vectors.

import { arrange, clamp, make } from "./dom.js";
import { typed } from "./fields.js";
import { isFormula, isTable } from "./tree.js";

/** @import { Bounds, Control, Field, FormOf, Value } from "./types.js" */

const NUMBER = /^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i;

/**
 * The least of 1, 2, 5, 10, 20 and so on that is at least `size`.
 * @param {number} size
 */
export function roundUp(size) {
  const unit = 10 ** Math.floor(Math.log10(size));
  return Number((unit * ([1, 2, 5].find((factor) => factor * unit >= size * 0.999999) ?? 10)).toPrecision(1));
}

/**
 * A stretch round some values that is pleasant to drag, within the key's bounds.
 * @type {(name: string, { least, most, whole }: Bounds, values: number[]) => { min: number, max: number, step: number }}
 */
function stretch(name, { least, most, whole }, values) {
  const isAngle = /^(angle|rotation|yaw|pitch|tilt|sweep|spread)/.test(name);
  const isPixels = /gravity|velocity|speed|acceleration|position|offset|spin|buoyancy/.test(name);
  const largest = Math.max(...values.map(Math.abs));
  let reach = largest ? roundUp(largest * (values.length > 1 ? 1.4 : 2)) : 10;
  reach = Math.max(reach, isAngle ? 360 : isPixels && largest < 10 ? 200 : whole ? 20 : 0);
  if (most <= 1 || (isAngle && largest <= 360)) reach = most <= 1 ? 1 : 360;
  const step = whole ? Math.ceil(reach / 1000) : roundUp(reach / 400);
  const isSigned = Math.min(...values) <= 0 || isAngle || (isPixels && !/position|speed/.test(name));
  const min = Math.max(Math.ceil(least / step) * step, isSigned ? -reach : 0);
  return { min: Number(min.toPrecision(12)), max: Math.min(most, reach), step };
}

/**
 * What is wrong with a typed number, or else its value.
 * @type {(typedText: string, bounds: Bounds) => { value: number | bigint } | string}
 */
function read(typedText, { least, most, whole }) {
  const text = typedText.trim().replace("−", "-");
  if (/^[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?$/.test(text)) {
    return `A comma can mean thousands or a fraction. Type ${text.replaceAll(",", "")}, or use a point.`;
  }
  const value = Number(text.replace(",", "."));
  if (!NUMBER.test(text.replace(",", ".")) || !Number.isFinite(value))
    return "Type a number, or = and a formula.";
  if (whole && !Number.isInteger(value)) return "Type a whole number.";
  if (value < least || value > most) return value < least ? `The least is ${least}.` : `The most is ${most}.`;
  return { value: /^\d+$/.test(text) && !Number.isSafeInteger(value) ? BigInt(text) : value };
}

/** @type {(field: Field, bounds: Bounds, label: string, set: (value: Value) => void) => Control} */
export function numberBox(field, bounds, label, set) {
  const box = make("input", { type: "text", className: "number", ariaLabel: label });
  const { element, update } = typed(field, box, (text) => {
    const found = isFormula(text) ? { value: text } : read(text, bounds);
    return typeof found === "string" ? found : set(found.value);
  });
  return { element, update: (value) => update(String(value)) };
}

/**
 * Sliders that share one stretch, which moves only when a value has left it.
 * @type {(field: Field, bounds: Bounds, labels: string[], set: (index: number, value: number) => void) => { inputs: HTMLInputElement[], update(values: number[]): number[] }}
 */
function sliders(field, bounds, labels, set) {
  const name = String(
    field.path.findLast((step) => typeof step === "string" && !["min", "max", "value"].includes(step)),
  );
  const inputs = labels.map((ariaLabel, index) => {
    const input = make("input", { type: "range", ariaLabel });
    input.oninput = () => set(index, clamp(input.valueAsNumber, bounds.least, bounds.most));
    return input;
  });
  let span = { min: Infinity, max: -Infinity, step: 1 };
  /** @param {number[]} values */
  const update = (values) => {
    if (values.some((value) => value < span.min || value > span.max)) span = stretch(name, bounds, values);
    const shares = values.map((value) => clamp((value - span.min) / (span.max - span.min || 1), 0, 1));
    inputs.forEach((input, index) => {
      Object.assign(input, span).value = String(values[index]);
      input.style.setProperty("--to", String(shares[index]));
    });
    return shares;
  };
  return { inputs, update };
}

/** @type {(field: Field, form: { bounds: Bounds }) => Control} */
export function number(field, { bounds }) {
  const slider = sliders(field, bounds, [field.label], (_, value) => field.set(value));
  const box = numberBox(field, bounds, field.label, field.set);
  /** @type {Control["update"]} */
  const update = (value) => {
    slider.inputs[0].hidden = isFormula(value);
    if (!isFormula(value)) slider.update([Number(value)]);
    box.update(value);
  };
  return { element: make("div", { className: "line" }, ...slider.inputs, box.element), update };
}

/**
 * Both ends of a range, of which one was changed and takes the other along if it would pass it.
 * @type {(ends: { min: Value, max: Value }, moved: "min" | "max") => { min: Value, max: Value }}
 */
export function ordered({ min, max }, moved) {
  if (typeof min === "number" && typeof max === "number" && min > max) {
    return moved === "min" ? { min, max: min } : { min: max, max };
  }
  if (!Array.isArray(min) || !Array.isArray(max) || min.length !== max.length) return { min, max };
  const parts = min.map((part, index) => ordered({ min: part, max: max[index] }, moved));
  return { min: parts.map((part) => part.min), max: parts.map((part) => part.max) };
}

/** @type {(field: Field, form: FormOf<"range">) => Control} */
export function range(field, { bounds }) {
  const ends = /** @type {const} */ (["min", "max"]);
  let now = { min: 0, max: 0 };
  const set = /** @type {(index: number, value: Value) => void} */ (index, value) =>
    field.set(ordered({ ...now, [ends[index]]: value }, ends[index]));
  const labels = [`${field.label}, from`, `${field.label}, to`];
  const pair = sliders(field, bounds, labels, set);
  const boxes = labels.map((label, index) => numberBox(field, bounds, label, (value) => set(index, value)));
  const track = make("div", { className: "pair" }, ...pair.inputs);
  /** @type {Control["update"]} */
  const update = (value) => {
    if (isTable(value)) now = { min: Number(value.min), max: Number(value.max) };
    const [from, to] = pair.update([now.min, now.max]);
    track.style.setProperty("--from", String(from));
    track.style.setProperty("--to", String(to));
    track.classList.toggle("high", from > 0.5);
    boxes.forEach((box, index) => box.update(now[ends[index]]));
  };
  return { element: make("div", { className: "line" }, boxes[0].element, track, boxes[1].element), update };
}

/** @type {(field: Field, form: FormOf<"vector">) => Control} */
export function vector(field, form) {
  const name = String(field.path.at(-1));
  const axes = /^(size|canvas)$/.test(name)
    ? ["width", "height", "depth"]
    : name === "cells"
      ? ["across", "down"]
      : ["x", "y", "z"];
  /** @type {Value[]} */
  let now = [];
  /** @type {(index: number, value: Value) => void} */
  const setPart = (index, value) => {
    // One cell is no flipbook, and the keys that play one would be refused.
    const isOneCell =
      field.path.slice(-2).join() === "draw,cells" && now.with(index, value).every((part) => part === 1);
    field.set(now.with(index, isOneCell ? 2 : value));
    if (isOneCell)
      field.inspector.store.tell("A flipbook has at least two cells. For one picture, remove Cells.");
  };
  const parts = axes.slice(0, form.most).map((axis, index) => {
    const part = number(
      { ...field, label: `${field.label}, ${axis}`, set: (value) => setPart(index, value ?? 0) },
      form,
    );
    part.element.prepend(make("span", { className: "axis" }, axis));
    return part;
  });
  const element = make("div", { className: "parts" });
  /** @type {Control["update"]} */
  const update = (value) => {
    now = Array.isArray(value) ? value : [];
    now.forEach((part, index) => parts[index].update(part));
    arrange(
      element,
      parts.slice(0, now.length).map((part) => part.element),
    );
  };
  return { element, update };
}
