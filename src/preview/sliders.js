// A slider and a box for each number in the scene. Knows nothing of the server.

const NUMBER = /^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i;

/** The least of 1, 2, 5, 10, 20 and so on that is at least `size`. */
function roundUp(size) {
  const unit = 10 ** Math.floor(Math.log10(size));
  return unit * [1, 2, 5, 10].find((factor) => factor * unit >= size * 0.999999);
}

/** A stretch round the file's value that is pleasant to drag. The box takes any other. */
function stretch({ key, value, least, most, whole }) {
  const isAngle = /(^|\.)(angle|rotation|yaw|pitch)(\.m(in|ax))?$/.test(key);
  const isShare = /_over_life|opacity/.test(key);
  const usual = isAngle ? 360 : isShare ? 1 : /\.\d$/.test(key) || whole ? 100 : 10;
  let reach = value === 0 ? usual : roundUp(Math.abs(value) * 2);
  if (isAngle || isShare || whole) reach = Math.max(reach, whole ? 20 : usual);
  if (most <= 1) reach = 1;
  const step = whole ? Math.ceil(reach / 1000) : Number(roundUp(reach / 400).toPrecision(1));
  const isSigned = value <= 0 || isAngle || /gravity|velocity|spin/.test(key);
  const min = Math.max(Math.ceil(least / step) * step, isSigned && !isShare ? -reach : 0);
  return { min: Number(min.toPrecision(12)), max: Math.min(most, reach), step };
}

/** The table that a key is listed under, and the rest of the key. */
function split(key) {
  const [, group, rest] = key.match(/^((?:layer|track|fluid|collider)\.[^.]+|post|camera|keys)\.(.+)$/s) ?? [];
  return group ? [group, rest] : ["scene", key];
}

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export class Sliders {
  #list;
  #onChange;
  #rows = [];
  #builtFrom = "";
  #sought = "";

  /** `onChange` gets a key and its new text, or null when it is the file's value again. */
  constructor(list, onChange) {
    this.#list = list;
    this.#onChange = onChange;
  }

  /** Shows the file's `sliders`, at the values of `numbers` where it has them. */
  show(sliders, numbers) {
    if (JSON.stringify(sliders) !== this.#builtFrom) this.#build(sliders);
    for (const { slider, row, range, box } of this.#rows) {
      const text = numbers[slider.key];
      row.classList.toggle("changed", text !== undefined);
      range.value = text ?? slider.value;
      if (document.activeElement !== box) box.value = text ?? slider.text;
    }
  }

  filter(sought) {
    this.#sought = sought;
    for (const { slider, row } of this.#rows) {
      row.hidden = !slider.key.toLowerCase().includes(sought.toLowerCase());
    }
    for (const group of this.#list.children) group.hidden = !group.querySelector(".slider:not([hidden])");
  }

  #build(sliders) {
    this.#builtFrom = JSON.stringify(sliders);
    this.#rows = sliders.map((slider, index) => this.#row(slider, `number-${index}`));
    const groups = new Map();
    for (const { slider, row } of this.#rows) {
      const [name] = split(slider.key);
      if (!groups.has(name)) groups.set(name, element("section", {}, element("h2", {}, name)));
      groups.get(name).append(row);
    }
    this.#list.replaceChildren(...groups.values());
    this.filter(this.#sought);
  }

  #row(slider, id) {
    const { key, overridden: disabled } = slider;
    const label = element("label", { htmlFor: id }, split(key)[1]);
    const range = element("input", { type: "range", ...stretch(slider), disabled, ariaLabel: key });
    const box = element("input", { type: "text", id, disabled, spellcheck: false });
    const title = `${key}\n${disabled ? "A flag on the command line overrides this." : slider.help}`;
    const row = element("div", { className: "slider", title }, label, range, box);
    row.dataset.key = key;

    const set = (typed) => {
      const text = typed.trim().replace(",", ".");
      const isNumber = NUMBER.test(text) && Number.isFinite(Number(text));
      box.setCustomValidity(isNumber ? "" : "Type a number.");
      if (!isNumber) return;
      // A seed has more digits than a Number.
      const exact = /^\d+$/.test(text) ? String(BigInt(text)) : String(Number(text));
      const isOld = Number.isSafeInteger(Math.trunc(slider.value)) && Number(exact) === slider.value;
      this.#onChange(key, isOld || exact === slider.text ? null : exact);
    };
    range.oninput = () => set((box.value = range.value));
    box.onchange = () => set(box.value);
    label.ondblclick = () => set((box.value = String(slider.value)));
    return { slider, row, range, box };
  }
}
