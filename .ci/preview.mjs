// Uses the preview as a person would, and compares its canvas with what `render` draws.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { launch, withPreview } from "./preview-driver.mjs";

const [sparkreel, chromium, cwd] = process.argv.slice(2);
const run = (...args) => execFileSync(sparkreel, args, { cwd, maxBuffer: 1 << 26 });
const read = (name) => readFileSync(join(cwd, name), "utf8");

function saveByRename(name, text) {
  writeFileSync(join(cwd, "swap"), text);
  renameSync(join(cwd, "swap"), join(cwd, name));
}

async function until(what, holds) {
  for (const end = Date.now() + 30_000; !(await holds()); await new Promise((wake) => setTimeout(wake, 30))) {
    assert(Date.now() < end, `it never came true that ${what}`);
  }
}

/** Waits until the canvas holds the pixels that `render` gives for these arguments. */
async function shows(page, ...args) {
  const expected = run("render", ...args, "-o", "-");
  const pixels = (canvas) => btoa(String.fromCharCode(...canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data));
  const holds = async () => (await page.locator("#picture").evaluate(pixels)) === expected.toString("base64");
  await until(`the page shows ${args.join(" ")}`, holds);
}

/** The colour that the screen has at a pixel of the picture. */
async function onScreen(page, x, y) {
  const box = await page.locator("#picture").boundingBox();
  const shot = await page.screenshot({ clip: { x: box.x + x, y: box.y + y, width: 1, height: 1 } });
  return page.evaluate(async (bytes) => {
    const context = new OffscreenCanvas(1, 1).getContext("2d");
    context.drawImage(await createImageBitmap(new Blob([new Uint8Array(bytes)])), 0, 0);
    return [...context.getImageData(0, 0, 1, 1).data];
  }, [...shot]);
}

const LAYER = "<img src=x onerror=alert(1)>";
const SQUARE = `# One square, going right.
canvas = [80, 60]
fps = 10
duration = 2
background = "transparent"

[[layer]]
name = "${LAYER}"
emit = { burst = 1 }
life = 9
position = [10, 30]
velocity = [ 20,0 ]    # 2 px a frame
draw = { shape = "square", size = 8, color = "red", snap = true }
`;

async function tweaking(page) {
  const picture = page.locator("#picture");
  const slider = (key) => page.getByRole("slider", { name: `layer.${LAYER}.${key}`, exact: true });
  for (const frame of [19, 3]) {
    await page.waitForFunction((frame) => document.querySelector("#picture").dataset.frame === frame, String(frame));
  }
  await page.getByRole("button", { name: "Pause" }).click();
  await page.getByRole("slider", { name: "Frame", exact: true }).fill("7");
  await shows(page, "square.toml", "--frame", "7");
  await page.getByRole("button", { name: "One frame on" }).click();
  await shows(page, "square.toml", "--frame", "8");
  await page.keyboard.press("ArrowLeft");
  await page.keyboard.press(",");
  await shows(page, "square.toml", "--frame", "6");

  const squares = [await onScreen(page, 5, 5), await onScreen(page, 15, 5), await onScreen(page, 15, 15)];
  assert.notDeepEqual(squares[0], squares[1], "there is no checkerboard");
  assert.deepEqual(squares[0], squares[2]);

  assert.equal(await page.locator("#sliders").getByRole("slider").count(), 11);
  assert.equal(await page.getByRole("heading", { name: LAYER }).count(), 1);
  await slider("velocity.0").fill("35");
  await page.getByRole("textbox", { name: "draw.size" }).fill("12");
  await page.keyboard.press("Enter");
  const changes = ["--set", "layer.0.velocity.0=35", "--set", "layer.0.draw.size=12"];
  await shows(page, "square.toml", "--frame", "6", ...changes);
  assert.equal(read("square.toml"), SQUARE);
  await page.getByRole("button", { name: "Save", exact: true }).click();
  await page.getByText("Saved square.toml").waitFor();
  const saved = SQUARE.replace("[ 20,0 ]", "[ 35,0 ]").replace("size = 8", "size = 12");
  assert.equal(read("square.toml"), saved);

  writeFileSync(join(cwd, "good.toml"), saved);
  saveByRename("square.toml", saved.replace("life", "lief"));
  await page.getByRole("alert").getByText("did you mean `life`").waitFor();
  await page.getByRole("button", { name: "One frame on" }).click();
  await shows(page, "good.toml", "--frame", "7");
  saveByRename("square.toml", saved.replace("red", "lime"));
  await shows(page, "square.toml", "--frame", "7");
  await page.getByRole("alert").waitFor({ state: "hidden" });
  assert.equal(await picture.getAttribute("data-frame"), "7");
}

const FOLLOWER = `canvas = [80, 60]
fps = 10
duration = 60
prewarm = 1
track.pointer = {}
keys = { left = [], up = [] }

[[layer]]
name = "trail"
emit = { rate = 10 }
life = 100
position = { track = "pointer" }
`;

async function performing(page) {
  await page.getByRole("button", { name: "Record", exact: true }).click();
  const box = await page.locator("#picture").boundingBox();
  const moveTo = (x, y) => page.mouse.move(box.x + (x / 80) * box.width, box.y + (y / 60) * box.height);
  await moveTo(10, 10);
  await page.keyboard.press("ArrowUp", { delay: 300 });
  await moveTo(70, 45);
  await page.keyboard.down("ArrowLeft");
  await page.keyboard.press("Escape");
  await page.getByRole("button", { name: "Save recording" }).click();
  const inputs = ["--input", "follower.pointer.csv", "--input", "follower.keys.csv"];
  await page.getByText(inputs.join(" ")).waitFor();

  const strokes = read("follower.keys.csv").trim().split("\n").slice(1).map((row) => row.split(","));
  assert.deepEqual(strokes.map(([, key, down]) => `${key} ${down}`), ["up true", "up false", "left true", "left false"]);
  assert(strokes[0][0] >= 1 && strokes[1][0] - strokes[0][0] > 0.2, "keys are in scene time");
  const trail = run("trace", "follower.toml", "--frame", "599", "--json", ...inputs).toString().trim().split("\n");
  const places = [trail[0], trail.at(-1)].map(JSON.parse).map(({ x, y }) => [x, y].map(Math.round));
  assert.deepEqual(places, [[10, 10], [70, 45]]);
  await page.getByRole("slider", { name: "Frame", exact: true }).fill("599");
  await shows(page, "follower.toml", "--frame", "599", ...inputs);
}

const browser = await launch(chromium);
try {
  for (const [name, text, use] of [["square.toml", SQUARE, tweaking], ["follower.toml", FOLLOWER, performing]]) {
    writeFileSync(join(cwd, name), text);
    assert.deepEqual(await withPreview({ sparkreel, browser, cwd }, name, use), { code: 130, troubles: [] });
    console.log(`${use.name} works`);
  }
} finally {
  await browser.close();
}
