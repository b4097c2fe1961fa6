// The control for a colour.

import { make } from "./dom.js";
import { typed } from "./fields.js";

/** @import { Control, Field, Value } from "./types.js" */

const context = /** @type {OffscreenCanvasRenderingContext2D} */ (new OffscreenCanvas(1, 1).getContext("2d"));

/**
 * The four levels of any CSS colour, from 0 to 255. What is no colour counts as white.
 * @param {Value} color
 */
export function levelsOf(color) {
  context.fillStyle = "#fff";
  context.fillStyle = String(color);
  const style = String(context.fillStyle);
  if (style.startsWith("#")) return [1, 3, 5].map((at) => parseInt(style.slice(at, at + 2), 16)).concat(255);
  const [red, green, blue, alpha = 1] = style.startsWith("rgb")
    ? (style.match(/[\d.]+/g) ?? []).map(Number)
    : [255, 255, 255];
  return [red, green, blue, Math.round(alpha * 255)];
}

/** @param {number[]} levels */
export function hexOf(levels) {
  const shown = levels[3] === 255 ? levels.slice(0, 3) : levels;
  return `#${shown.map((level) => Math.round(level).toString(16).padStart(2, "0")).join("")}`;
}

/** @type {(field: Field) => Control} */
export function color(field) {
  const picker = make("input", { type: "color", ariaLabel: `${field.label}, picker` });
  const alpha = make("input", {
    type: "range",
    className: "alpha",
    max: "255",
    ariaLabel: `${field.label}, opacity`,
    title: "Opacity",
  });
  const box = typed(field, make("input", { type: "text", className: "code hex" }), (text) =>
    field.set(text.trim()),
  );
  const pick = (/** @type {number} */ opacity) => field.set(hexOf(levelsOf(picker.value).with(3, opacity)));
  // Picking a colour for what is clear would show nothing.
  picker.oninput = () => pick(alpha.valueAsNumber || 255);
  alpha.oninput = () => pick(alpha.valueAsNumber);
  /** @type {Control["update"]} */
  const update = (value) => {
    const levels = levelsOf(value);
    picker.value = hexOf(levels.slice(0, 3));
    alpha.value = String(levels[3]);
    alpha.style.setProperty("--color", picker.value);
    box.update(String(value));
  };
  return { element: make("div", { className: "line" }, picker, alpha, box.element), update };
}
