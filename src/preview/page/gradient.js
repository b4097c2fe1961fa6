// The control for a colour over a life, or over the scene's time.

import { color, hexOf, levelsOf } from "./colors.js";
import { make } from "./dom.js";
import { stopEditor } from "./stops.js";

/** @import { Control, Field, FormOf, Value } from "./types.js" */

/** @param {Value} value */
const css = (value) => hexOf(levelsOf(value));

/** @type {(field: Field, form: FormOf<"gradient">) => Control} */
export function gradient(field, form) {
  const element = make("div", { className: "gradient" });
  return stopEditor(field, form, {
    element,
    draw(stops, end) {
      const marks = [stops[0], ...stops].map(({ time, value }) => `${css(value)} ${(100 * time) / end}%`);
      element.style.setProperty("--colors", `linear-gradient(90deg, ${marks.join()})`);
    },
    place: (stop, knob) => (knob.style.background = css(stop.value)),
    dragged: (_, old) => old,
    mix: (from, to, share) =>
      hexOf(levelsOf(from).map((level, index) => level + (levelsOf(to)[index] - level) * share)),
    control: color,
  });
}
