// Joins the page's parts to the store, which follows the server.

import { get } from "./api.js";
import { byId } from "./dom.js";
import { Exporter } from "./exporter.js";
import { chooseScene } from "./gallery.js";
import { Handles } from "./handles.js";
import { Inspector } from "./inspector.js";
import { listenToKeys } from "./keyboard.js";
import { loadKeys } from "./kinds.js";
import { showError, showNotes } from "./notices.js";
import { Player } from "./player.js";
import { Recorder } from "./recorder.js";
import { Stage } from "./stage.js";
import { Store } from "./store.js";
import { Toolbar } from "./toolbar.js";

/** Milliseconds that a change may take to show before the next is sent all the same. */
const PATIENCE = 500;

const [first, keys] = await Promise.all([get("state"), loadKeys()]);
const store = new Store("gallery" in first ? await chooseScene(first.gallery) : first);
byId("editor").hidden = false;

const player = new Player(byId("picture", HTMLCanvasElement));
const recorder = new Recorder(store, player);
const toolbar = new Toolbar(store, recorder);
const inspector = new Inspector(store, keys);
const parts = [new Stage(store, player), recorder, new Exporter(store), toolbar];
new Handles(inspector, player);
listenToKeys({ store, player, recorder, toolbar });

function show() {
  player.load(store.state.clip);
  // A performance changes no key, and needs the time.
  if (recorder.phase !== "recording") inspector.show();
  for (const part of parts) part.show();
  showNotes(store);
  showError(store, player);
}

store.settle = () => player.caughtUp(PATIENCE);
store.addEventListener("change", show);
player.addEventListener("change", () => showError(store, player));
show();
