// The shipped scenes, of which one is copied to start from.

import { messageOf, post } from "./api.js";
import { byId, make, write } from "./dom.js";

/** @import { Gallery, State } from "./types.js" */

/** @type {(gallery: Gallery["gallery"]) => Promise<State>} Resolves once a scene is started. */
export function chooseScene(gallery) {
  const [dialog, name] = [byId("starter", HTMLDialogElement), byId("new-name", HTMLInputElement)];
  /** @type {string | null} */
  let from = null;
  /** @type {(scene: string | null, picture: HTMLElement, description: string) => HTMLElement} */
  const card = (scene, picture, description) => {
    const onclick = () => {
      [from, name.value] = [scene, `my-${scene ?? "effect"}`];
      write(byId("starter-title"), scene ? `Start from a copy of ${scene}` : "Start from one simple layer");
      write(byId("starter-error"), "");
      dialog.showModal();
      name.select();
    };
    return make(
      "button",
      { className: "card", onclick },
      picture,
      make("b", {}, scene ?? "A new effect"),
      make("span", {}, description),
    );
  };
  const images = gallery.map(() => make("img", { alt: "" }));
  const cards = gallery.map(({ name, description }, index) =>
    card(name, make("div", { className: "thumb" }, images[index]), description.split(/(?<=\.) |; /)[0]),
  );
  const blank = card(null, make("div", { className: "thumb" }, "+"), "One simple layer, to build on.");
  for (const [index, kind] of [...new Set(gallery.map(({ kind }) => kind))].entries()) {
    const own = cards.filter((_, place) => gallery[place].kind === kind);
    byId("gallery").append(
      make("h2", {}, kind),
      make("div", { className: "cards" }, ...(index ? [] : [blank]), ...own),
    );
  }
  byId("gallery").hidden = false;
  // One at a time, so that a choice never waits behind them.
  (async () => {
    for (const [index, image] of images.entries()) {
      if (byId("gallery").hidden) return;
      image.src = `thumbnail?name=${gallery[index].name}`;
      await image.decode().catch(() => image.remove());
    }
  })();
  byId("starter-close").onclick = () => dialog.close();
  return new Promise((resolve) => {
    dialog.onsubmit = async (event) => {
      event.preventDefault();
      try {
        resolve(await post("start", { name: name.value.trim(), from }));
        dialog.close();
        byId("gallery").hidden = true;
      } catch (error) {
        write(byId("starter-error"), messageOf(error));
      }
    };
  });
}
