// Joins the player, the sliders and the recorder to the server, which holds the state.

import { Player } from "./player.js";
import { Recorder } from "./recorder.js";
import { Sliders } from "./sliders.js";

/** Milliseconds that a change may take to show before the next is sent all the same. */
const PATIENCE = 400;

const $ = (id) => document.getElementById(id);

let state = null;
/** What is changed and not saved. It runs ahead of the server's while `sending` is set. */
let draft = { numbers: {}, pointer: [], keys: [] };
let isUnsent = false;
let sending = null;
let message = "";
let refusal = null;
let isConnected = true;

const player = new Player($("picture"));
const sliders = new Sliders($("sliders"), (key, text) => {
  const numbers = { ...draft.numbers, [key]: text };
  if (text === null) delete numbers[key];
  change({ numbers });
});
const recorder = new Recorder($("picture"), player, (take) => (take ? change(take) : show()));

async function post(path, body) {
  const response = await fetch(path, { method: "POST", body: JSON.stringify(body) });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

function receive(next) {
  if (state && next.version <= state.version) return;
  state = next;
  if (!sending) draft = state.draft;
  recorder.controls = state.controls;
  player.load(state.clip);
  show();
}

/** Sends one draft at a time, each when the one before has shown, so that a drag stays live. */
function change(parts) {
  draft = { ...draft, ...parts };
  [isUnsent, message, refusal] = [true, "", null];
  sending ??= (async () => {
    while (isUnsent) {
      isUnsent = false;
      await post("draft", draft).then(receive, (error) => (refusal = error.message));
      await player.caughtUp(PATIENCE);
    }
    [sending, draft] = [null, state.draft];
    show();
  })();
  show();
}

/** Runs a button's work once the server has the whole draft, and shows what it says. */
async function act(work) {
  await sending;
  try {
    [message, refusal] = [await work(), null];
  } catch (error) {
    refusal = error.message;
  }
  show();
}

/** An argument as a shell needs it. */
const quoted = (text) => (/^[\w./=+-]+$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`);

function saveScene() {
  if ($("save").disabled) return;
  act(async () => {
    receive(await post("save"));
    return `Saved ${state.scene}.`;
  });
}

function saveRecording() {
  act(async () => {
    const inputs = (await post("save-recording")).map((file) => `--input ${quoted(file)}`);
    return `Saved. To render it: sparkreel render ${quoted(state.scene)} ${inputs.join(" ")}`;
  });
}

function hint() {
  const { pointer, keys } = state.controls;
  const ways = [pointer && "move the pointer", keys.length && `press ${keys.join(", ")}`];
  const how = `${ways.filter(Boolean).join(" or ")} over the picture`;
  return {
    idle: `To perform the scene, choose Record and ${how}.`,
    armed: `Ready: ${how} to begin.`,
    recording: "Recording, until the clip ends or you press Escape.",
  }[recorder.phase];
}

/** Sets text only if it differs, which keeps a selection in it. */
function write(id, text) {
  if ($(id).textContent !== text) $(id).textContent = text;
}

function show() {
  if (!state) return;
  const changes = Object.entries(draft.numbers).map(([key, text]) => `--set ${quoted(`${key}=${text}`)}`);
  const hasTake = draft.pointer.length + draft.keys.length > 0 && recorder.phase === "idle";
  document.title = `${changes.length ? "• " : ""}${state.scene} – sparkreel`;
  write("scene", state.scene);
  sliders.show(state.sliders, draft.numbers);
  $("save").disabled = !changes.length || !state.has_file;
  $("revert").disabled = !changes.length;
  $("performing").hidden = !state.controls.pointer && !state.controls.keys.length;
  $("save-recording").disabled = $("discard").disabled = !hasTake;
  $("picture").classList.toggle("armed", recorder.phase === "armed");
  $("picture").classList.toggle("recording", recorder.phase === "recording");
  write("record", recorder.phase === "idle" ? "Record" : "Stop");
  write("hint", hint());
  const unsaved = changes.length && !state.has_file && `This scene has no file to save into. As flags: ${changes.join(" ")}`;
  write("message", [message, unsaved, ...(state.clip?.notes ?? [])].filter(Boolean).join("\n"));
  showPlayer();
}

function showPlayer() {
  const lost = !isConnected && "The preview has stopped. This page goes on when it runs again on this port.";
  const error = lost || refusal || state?.error || player.error;
  $("error").hidden = !error;
  write("error", error || "");
  write("play", player.playing ? "Pause" : "Play");
  const { clip, shown } = player;
  if (!clip || shown.number < 0) return;
  const value = player.playing ? shown.number : player.wanted;
  Object.assign($("scrub"), { min: clip.first, max: clip.end - 1, value });
  write("clock", `frame ${shown.number} of ${clip.end}, ${(shown.number / clip.fps).toFixed(2)} s`);
  Object.assign($("picture").dataset, { clip: shown.clip, frame: shown.number });
}

/** Enlarges only by whole numbers, so that every pixel stays a square. */
function zoom() {
  const [picture, stage] = [$("picture"), $("stage")];
  const room = Math.min(stage.offsetWidth / picture.width, stage.offsetHeight / picture.height);
  const factor = Number($("zoom").value) || (room < 1 ? room : Math.floor(room));
  picture.style.width = `${Math.floor(picture.width * factor)}px`;
  picture.style.height = `${Math.floor(picture.height * factor)}px`;
  picture.classList.toggle("enlarged", factor > 1);
}

function onKey(event) {
  const isDown = event.type === "keydown";
  if (isDown && event.key === "s" && (event.ctrlKey || event.metaKey)) {
    event.preventDefault();
    // A box gives up its number when it loses the focus.
    document.activeElement.blur();
    return saveScene();
  }
  const isTyping = event.target.matches("[type=text], [type=search]");
  if (isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
  if (recorder.key(event)) return event.preventDefault();
  if (!isDown) return;
  if (recorder.phase !== "idle") return event.key === "Escape" && recorder.stop();
  // A control that has the focus keeps the keys that work it.
  const arrows = event.target.matches("input, select") ? {} : { ArrowLeft: -1, ArrowRight: 1 };
  const step = { ",": -1, ".": 1, ...arrows }[event.key];
  if (step) player.step(step);
  else if (event.key === " " && !event.target.matches("button, select")) player.play(!player.playing);
  else return;
  event.preventDefault();
}

async function listen() {
  for (;;) {
    try {
      const response = await fetch(state && isConnected ? `state?after=${state.version}` : "state");
      const next = await response.json();
      isConnected = true;
      receive(next);
    } catch {
      isConnected = false;
      await new Promise((wake) => setTimeout(wake, 1000));
    }
    showPlayer();
  }
}

player.addEventListener("change", showPlayer);
player.addEventListener("resize", zoom);
new ResizeObserver(zoom).observe($("stage"));
addEventListener("keydown", onKey);
addEventListener("keyup", onKey);
$("zoom").onchange = zoom;
$("play").onclick = () => player.play(!player.playing);
$("back").onclick = () => player.step(-1);
$("forward").onclick = () => player.step(1);
$("scrub").oninput = () => {
  const number = Number($("scrub").value);
  player.play(false);
  player.seek(number);
};
$("filter").oninput = () => sliders.filter($("filter").value);
$("save").onclick = saveScene;
$("revert").onclick = () => change({ numbers: {} });
$("record").onclick = () => recorder.toggle();
$("save-recording").onclick = saveRecording;
$("discard").onclick = () => change({ pointer: [], keys: [] });
listen();
