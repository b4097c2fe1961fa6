// What curves and gradients share: stops that are dragged, added, taken away and typed.

import { arrange, clamp, iconButton, make, onDrag, rounded } from "./dom.js";
import { choice } from "./fields.js";
import { numberBox } from "./numbers.js";
import { isTable } from "./tree.js";

/** @import { Control, Field, FormOf, Stop, Value } from "./types.js" */
/**
 * How stops are shown. Heights are shares of the plot, from its foot.
 * @typedef {object} Plot
 * @property {HTMLElement} element
 * @property {(stops: Stop[], end: number, isHeld: boolean) => void} draw
 * @property {(stop: Stop, knob: HTMLElement) => void} place
 * @property {(height: number, old: Value) => Value} dragged
 * @property {(from: Value, to: Value, share: number) => Value} mix
 * @property {(field: Field) => Control} control
 */

/** A stop stays at its time until the pointer has gone this many pixels sideways. */
const SLACK = 8;

/** @type {(value: Value) => Stop[]} Plain values stand at even times. */
const stopsOf = (value) =>
  (Array.isArray(value) ? value : []).map((item, index, all) =>
    isTable(item)
      ? /** @type {Stop} */ (/** @type {unknown} */ (item))
      : { time: index / Math.max(1, all.length - 1), value: item },
  );

/** @type {(field: Field, form: FormOf<"curve" | "gradient">, plot: Plot) => Control} */
export function stopEditor(field, form, plot) {
  /** @type {Stop[]} */ let stops = [];
  /** @type {HTMLElement[]} */ const knobs = [];
  let [chosen, end, isPlain, isHeld] = [-1, 1, true, false];
  const area = make("div", { className: "knobs", title: "Drag a stop. Double-click to add one." });

  /** @param {Stop[]} next */
  const set = (next) => {
    const isEven = next.every(
      ({ time, ease }, index) => !ease && Math.abs(time - index / Math.max(1, next.length - 1)) < 1e-6,
    );
    field.set(
      isPlain && isEven
        ? next.map(({ value }) => value)
        : next.map((stop) => ({ ...stop, time: rounded(stop.time, 3) })),
    );
  };
  /** @param {Partial<Stop>} change */
  const alter = (change) => {
    const [before, after] = [stops[chosen - 1], stops[chosen + 1]];
    const [least, most] = [
      before ? before.time + 0.001 : 0,
      after ? after.time - 0.001 : form.isOverLife ? 1 : Infinity,
    ];
    const time = change.time === undefined ? stops[chosen].time : clamp(change.time, least, most);
    set(stops.with(chosen, { ...stops[chosen], ...change, time }));
  };
  const remove = () => {
    if (stops.length < 2) return;
    const rest = stops.toSpliced(chosen, 1);
    chosen = -1;
    set(rest);
  };
  /** @param {MouseEvent} event */
  const locate = (event) => {
    const box = area.getBoundingClientRect();
    const across = clamp((event.clientX - box.left) / box.width, 0, 1);
    return { time: rounded(across * end, 2), height: clamp((box.bottom - event.clientY) / box.height, 0, 1) };
  };

  const time = numberBox(field, { least: 0, most: form.isOverLife ? 1 : 1e6, whole: false }, "Time", (time) =>
    alter({ time: Number(time) || 0 }),
  );
  const value = plot.control({ ...field, label: "Value", set: (value = 0) => alter({ value }) });
  const ease = choice(
    { ...field, label: "Ease", set: (ease) => alter({ ease: String(ease) }) },
    { is: "word", label: "", words: form.eases },
  );
  const details = make(
    "div",
    { className: "stop" },
    value.element,
    make(
      "div",
      { className: "line" },
      make("span", { className: "axis" }, "at"),
      time.element,
      ease.element,
      iconButton("cross", "Remove this stop", remove),
    ),
  );

  /** @param {number} index */
  const makeKnob = (index) => {
    const knob = make("button", {
      className: "knob",
      type: "button",
      ariaLabel: `${field.label}, stop ${index + 1}`,
    });
    knob.onfocus = () => ((chosen = index), show());
    knob.onkeydown = ({ key }) => (key === "Delete" || key === "Backspace") && remove();
    knob.onpointerup = () => ((isHeld = false), show());
    onDrag(knob, (press) => {
      let isLoose = false;
      [chosen, isHeld] = [index, true];
      show();
      return (move) => {
        const { time, height } = locate(move);
        isLoose ||= Math.abs(move.clientX - press.clientX) > SLACK;
        alter({ value: plot.dragged(height, stops[index].value), ...(isLoose && { time }) });
      };
    });
    return knob;
  };
  area.ondblclick = (event) => {
    const { time, height } = locate(event);
    if (event.target !== area || stops.some((stop) => Math.abs(stop.time - time) < 0.005)) return;
    chosen = stops.filter((stop) => stop.time < time).length;
    const [from, to] = [stops[chosen - 1] ?? stops[0], stops[chosen] ?? stops[chosen - 1]];
    const between = plot.mix(from.value, to.value, (time - from.time) / (to.time - from.time || Infinity));
    set(stops.toSpliced(chosen, 0, { time, value: plot.dragged(height, between) }));
  };

  function show() {
    const clip = field.inspector.store.state.clip;
    const length = clip ? clip.prewarm + clip.end / clip.fps : 1;
    if (!isHeld) end = form.isOverLife ? 1 : Math.max(length, ...stops.map((stop) => stop.time));
    plot.draw(stops, end, isHeld);
    arrange(
      area,
      stops.map((stop, index) => {
        const knob = (knobs[index] ??= makeKnob(index));
        knob.style.left = `${(100 * stop.time) / end}%`;
        knob.ariaPressed = String(index === chosen);
        plot.place(stop, knob);
        return knob;
      }),
    );
    details.hidden = !stops[chosen];
    if (details.hidden) return;
    time.update(rounded(stops[chosen].time, 3));
    value.update(stops[chosen].value);
    ease.update(stops[chosen].ease ?? "linear");
  }

  plot.element.append(area);
  /** @type {Control["update"]} */
  const update = (next) => {
    [stops, isPlain] = [stopsOf(next), Array.isArray(next) && !next.some(isTable)];
    show();
  };
  return { element: make("div", { className: "parts" }, plot.element, details), update };
}
