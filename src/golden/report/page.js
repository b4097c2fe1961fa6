"use strict";

function add(parent, tag, properties = {}) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

// A row of buttons, of which one is pressed.
function choices(parent, labels, choose) {
  const group = add(parent, "div");
  const buttons = labels.map((textContent) => add(group, "button", { textContent }));
  buttons.forEach((button, index) => {
    button.onclick = () => {
      buttons.forEach((other) => other.setAttribute("aria-pressed", other === button));
      choose(index);
    };
  });
  return buttons;
}

// A canvas keeps colours premultiplied, so those of a translucent pixel are only close.
function pixel(image, x, y) {
  const context = new OffscreenCanvas(1, 1).getContext("2d");
  context.drawImage(image, -x, -y);
  const rgba = [...context.getImageData(0, 0, 1, 1).data];
  const hex = rgba.map((level) => level.toString(16).padStart(2, "0")).join("");
  return (rgba[3] % 255 ? "≈#" : "#") + hex;
}

// The slider and the blink view share one figure: the actual frame with the expected one over it.
function addOverlay(article, nav) {
  const figures = [...article.querySelectorAll("figure")];
  const overlay = article.querySelector(".views").appendChild(figures[1].cloneNode(true));
  overlay.className = "overlay";
  const [caption, stage] = [overlay.querySelector("figcaption"), overlay.querySelector(".stage")];
  const over = stage.appendChild(figures[0].querySelector("img").cloneNode());
  over.className = "over";
  const divider = add(stage, "div", { className: "divider" });
  const slider = Object.assign(document.createElement("input"), { type: "range", step: 0.1, value: 50 });
  slider.ariaLabel = "Share of the expected frame";
  const pane = stage.parentElement;
  // The slider spans the part of the frame that is in view, so the divider never leaves it.
  const inView = () => Math.min(pane.clientWidth, stage.offsetWidth);
  const reveal = (percent) => {
    const left = pane.scrollLeft + (inView() * percent) / 100;
    over.style.clipPath = `inset(0 ${Math.max(0, stage.offsetWidth - left)}px 0 0)`;
    divider.style.left = `${Math.min(left, pane.scrollLeft + inView() - 1)}px`;
  };
  let share = () => slider.value;
  const follow = () => reveal(share());
  slider.oninput = follow;
  pane.addEventListener("scroll", follow);
  article.addEventListener("laidout", follow);
  stage.onpointerdown = stage.onpointermove = (event) => {
    if (slider.hidden || !event.buttons) return;
    event.preventDefault();
    slider.value = (100 * (event.clientX - pane.getBoundingClientRect().left)) / inView();
    follow();
  };
  let timer;
  const blink = () => {
    const expected = caption.textContent !== "expected";
    caption.textContent = expected ? "expected" : "actual";
    share = () => (expected ? 100 : 0);
    follow();
  };
  const modes = ["Side by side", "Slider", "Blink"];
  const buttons = choices(nav, modes, (index) => {
    const mode = modes[index];
    clearInterval(timer);
    figures.forEach((figure) => (figure.hidden = mode !== "Side by side"));
    overlay.hidden = mode === "Side by side";
    slider.hidden = divider.hidden = mode !== "Slider";
    caption.textContent = "expected on the left, actual on the right";
    share = () => slider.value;
    if (mode === "Blink") {
      blink();
      timer = setInterval(blink, 450);
    }
    article.dispatchEvent(new Event("layout"));
  });
  nav.append(slider);
  buttons[0].click();
}

function addViewer(article) {
  const views = article.querySelector(".views");
  const images = [...article.querySelectorAll("img")];
  const nav = article.insertBefore(document.createElement("nav"), views);
  const readout = add(article, "output");
  const worst = article.dataset.x && [+article.dataset.x, +article.dataset.y];
  if (worst) addOverlay(article, nav);
  const mark = worst && add(article.querySelector(".diff .stage"), "div", { className: "mark" });
  const panes = [...article.querySelectorAll(".pane")];
  const shown = () => panes.filter((pane) => pane.clientWidth);
  const width = Math.max(...images.map((image) => image.naturalWidth));
  const height = Math.max(...images.map((image) => image.naturalHeight));

  // The zoom, or 0 to fit; and the place in the frame that stays in the middle of every pane.
  let zoom = 0;
  let scale = 1;
  let focus = worst ? worst.map((n) => n + 0.5) : [width / 2, height / 2];
  const layout = () => {
    if (!shown().length) return;
    const fit = Math.min(shown()[0].offsetWidth / width, (0.69 * innerHeight) / height);
    scale = zoom || (fit > 1 ? Math.floor(fit) : fit);
    for (const pane of shown()) {
      const source = images.find((image) => image.src === pane.querySelector("img").src);
      pane.querySelectorAll("img").forEach((image) => (image.style.width = `${source.naturalWidth * scale}px`));
      pane.scrollTo(focus[0] * scale - pane.clientWidth / 2, focus[1] * scale - pane.clientHeight / 2);
      pane.placed = `${pane.scrollLeft} ${pane.scrollTop}`;
    }
    if (mark) {
      mark.style.cssText = `left:${worst[0] * scale}px;top:${worst[1] * scale}px;width:${scale}px;height:${scale}px`;
    }
    article.dispatchEvent(new Event("laidout"));
  };
  const zooms = [0, 1, 2, 4, 8, 16, 32];
  const zoomButtons = choices(nav, zooms.map((n) => (n ? `${n}×` : "Fit")), (index) => {
    zoom = zooms[index];
    layout();
  });
  const read = ([x, y]) => {
    const values = images.filter((image) => image.alt !== "diff").map((image) => `${image.alt} ${pixel(image, x, y)}`);
    readout.textContent = `(${x}, ${y})  ${values.join("  ")}`;
  };
  const zoomTo = (place) => {
    focus = place.map((n) => n + 0.5);
    zoomButtons[zooms.indexOf(Math.max(zoom, 16))].click();
    read(place);
  };
  if (worst) add(nav, "button", { textContent: "Largest difference", onclick: () => zoomTo(worst) });

  for (const pane of panes) {
    const place = (event) => {
      const box = pane.firstElementChild.getBoundingClientRect();
      return [event.clientX - box.left, event.clientY - box.top].map((n) => Math.floor(n / scale));
    };
    pane.firstElementChild.onmousemove = (event) => read(place(event));
    pane.firstElementChild.ondblclick = (event) => zoomTo(place(event));
    pane.onscroll = () => {
      if (!pane.clientWidth || pane.placed === `${pane.scrollLeft} ${pane.scrollTop}`) return;
      focus = [(pane.scrollLeft + pane.clientWidth / 2) / scale, (pane.scrollTop + pane.clientHeight / 2) / scale];
      layout();
    };
  }
  readout.textContent = "Point at a pixel to read it. Double-click to zoom in on it.";
  article.addEventListener("layout", layout);
  addEventListener("resize", layout);
  zoomButtons[0].click();
}

addEventListener("load", () => {
  for (const section of document.querySelectorAll("section:has(article)")) {
    const articles = [...section.querySelectorAll("article")];
    articles.forEach(addViewer);
    const nav = section.insertBefore(document.createElement("nav"), articles[0]);
    const label = (article) => `Frame ${article.dataset.frame}${article.matches(".worst") ? ", the worst" : ""}`;
    const buttons = choices(nav, articles.map(label), (chosen) => {
      articles.forEach((article, index) => (article.hidden = index !== chosen));
      articles[chosen].dispatchEvent(new Event("layout"));
    });
    nav.hidden = articles.length < 2;
    buttons[Math.max(0, articles.findIndex((article) => article.matches(".worst")))].click();
  }
});
