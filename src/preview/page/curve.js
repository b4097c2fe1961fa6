// The control for a number over a life, or over the scene's time.

import { clamp, make, rounded, svg, write } from "./dom.js";
import { number, roundUp } from "./numbers.js";
import { stopEditor } from "./stops.js";

/** @import { Control, Field, FormOf, Stop } from "./types.js" */

/** @type {Record<string, (share: number) => number>} Any other is sketched as the one that it begins like. */
const EASES = {
  linear: (share) => share,
  in_cubic: (share) => share ** 3,
  out_cubic: (share) => 1 - (1 - share) ** 3,
  in_out: (share) => share * share * (3 - 2 * share),
  in: (share) => share ** 2,
  out: (share) => 1 - (1 - share) ** 2,
  step: (share) => Math.floor(share),
};
const SAMPLES = 16;

/** @type {(stops: Stop[], end: number) => number[][]} Times and values along the line. */
function trace(stops, end) {
  const pieces = stops.flatMap((to, index) => {
    const from = stops[index - 1] ?? { ...to, time: 0 };
    const [, ease] = Object.entries(EASES).find(([name]) => to.ease?.startsWith(name)) ?? ["", EASES.linear];
    const shares = Array.from({ length: SAMPLES + 1 }, (_, sample) => sample / SAMPLES);
    return shares.map((share) => [
      from.time + (to.time - from.time) * share,
      Number(from.value) + (Number(to.value) - Number(from.value)) * ease(share),
    ]);
  });
  return [...pieces, [end, Number(stops.at(-1)?.value)]];
}

/** @type {(field: Field, form: FormOf<"curve">) => Control} */
export function curve(field, form) {
  const { least, most, whole } = form.bounds;
  const [line, fill] = [svg("path", { class: "edge" }), svg("path", { class: "fill" })];
  const scale = make("span", { className: "scale" });
  let [foot, top] = [0, 1];
  const heightOf = (/** @type {number} */ value) => (value - foot) / (top - foot);
  return stopEditor(field, form, {
    element: make(
      "div",
      { className: "curve" },
      svg("svg", { viewBox: "0 0 1 1", preserveAspectRatio: "none" }, fill, line),
      scale,
    ),
    draw(stops, end, isHeld) {
      const values = stops.map((stop) => Number(stop.value));
      const [low, high] = [Math.min(0, ...values), Math.max(0.5, ...values)];
      const isShare = /opacity|white/.test(field.path.join()) && high <= 1;
      if (!isHeld)
        [foot, top] = [
          low && Math.max(least, -roundUp(-low * 1.1)),
          Math.min(most, isShare ? 1 : roundUp(high * 1.1)),
        ];
      const points = trace(stops, end)
        .map(([time, value]) => `${time / end} ${1 - heightOf(value)}`)
        .join("L");
      line.setAttribute("d", `M${points}`);
      fill.setAttribute("d", `M${points}V1H0Z`);
      write(scale, String(top));
    },
    place: (stop, knob) => (knob.style.top = `${100 * (1 - heightOf(Number(stop.value)))}%`),
    dragged(height) {
      const step = whole ? 1 : roundUp((top - foot) / 200);
      return clamp(rounded(Math.round((foot + height * (top - foot)) / step) * step, 6), least, most);
    },
    mix: (from) => from,
    control: (field) => number(field, form),
  });
}
