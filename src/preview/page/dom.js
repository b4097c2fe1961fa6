// Making and finding elements. Users' text only ever becomes text nodes.

/** Strokes in a box of 16 by 16. */
const ICONS = {
  play: "M5 3l8 5-8 5z",
  pause: "M5.5 3v10M10.5 3v10",
  back: "M4 3v10M12 3.5L6.5 8l5.5 4.5z",
  forward: "M12 3v10M4 3.5L9.5 8 4 12.5z",
  undo: "M6 3L3 6l3 3M3 6h6.5a3.5 3.5 0 010 7H7",
  redo: "M10 3l3 3-3 3M13 6H6.5a3.5 3.5 0 000 7H9",
  eye: "M1.5 8Q8 0 14.5 8 8 16 1.5 8zM8 6.5a1.5 1.5 0 100 3 1.5 1.5 0 000-3",
  shut: "M1.5 8Q8 0 14.5 8 8 16 1.5 8zM3 14L13 2",
  solo: "M8 2a6 6 0 100 12A6 6 0 008 2M8 6.5a1.5 1.5 0 100 3 1.5 1.5 0 000-3",
  dice: "M2.5 2.5h11v11h-11zM5.5 5.5v.1M10.5 10.5v.1M8 8v.1M10.5 5.5v.1M5.5 10.5v.1",
  cross: "M4 4l8 8M12 4l-8 8",
};

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {(Node | string)[]} children
 */
export function make(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return /** @type {HTMLElementTagNameMap[Tag]} */ (made);
}

/** @type {(tag: string, attributes: Record<string, string | number>, ...children: Node[]) => SVGElement} */
export function svg(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  made.append(...children);
  return made;
}

/**
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} [type]
 */
export function byId(id, type) {
  const found = document.getElementById(id);
  if (!found || (type && !(found instanceof type))) throw new Error(`the page has no such #${id}`);
  return /** @type {T} */ (found);
}

/** @type {(button: HTMLElement, name: keyof ICONS) => void} */
export function setIcon(button, name) {
  if (button.dataset.icon === name) return;
  button.dataset.icon = name;
  button.replaceChildren(
    svg("svg", { viewBox: "0 0 16 16", "aria-hidden": "true" }, svg("path", { d: ICONS[name] })),
  );
}

/** @type {(name: keyof ICONS, label: string, onclick: (event: MouseEvent) => void) => HTMLButtonElement} */
export function iconButton(name, label, onclick) {
  const button = make("button", {
    className: "quiet",
    type: "button",
    title: label,
    ariaLabel: label,
    onclick,
  });
  setIcon(button, name);
  return button;
}

/**
 * Sets text only if it differs, which keeps a selection in it.
 * @type {(element: Element, text: string) => void}
 */
export function write(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/**
 * Gives `parent` these children and moves none that is in its place, which keeps the focus.
 * @type {(parent: Element, children: Element[]) => void}
 */
export function arrange(parent, children) {
  for (const child of [...parent.children]) if (!children.includes(child)) child.remove();
  children.forEach((child, index) => {
    if (parent.children[index] !== child) parent.insertBefore(child, parent.children[index] ?? null);
  });
}

/** @type {(select: HTMLSelectElement, options: [value: string, text: string, help?: string][]) => void} */
export function offer(select, options) {
  if (select.dataset.options === JSON.stringify(options)) return;
  select.dataset.options = JSON.stringify(options);
  select.replaceChildren(
    ...options.map(([value, text, title = ""]) => make("option", { value, title }, text)),
  );
}

/**
 * Calls `begin` at each press on `element`, and what that returns at each move until the release.
 * @type {(element: HTMLElement, begin: (press: PointerEvent) => (move: PointerEvent) => void) => void}
 */
export function onDrag(element, begin) {
  element.onpointerdown = (press) => {
    if (press.button !== 0) return;
    element.setPointerCapture(press.pointerId);
    element.onpointermove = begin(press);
    element.onlostpointercapture = () => (element.onpointermove = null);
  };
}

/** @type {(value: number, least: number, most: number) => number} */
export const clamp = (value, least, most) => Math.max(least, Math.min(value, most));

/** @type {(value: number, places: number) => number} */
export const rounded = (value, places) => Number(value.toFixed(places));

/** @param {number} ms */
export const sleep = (ms) => new Promise((wake) => setTimeout(wake, ms));
