// Each kind of control changes the picture as its flag would, and the file in its own place only.
import assert from "node:assert/strict";
import { until } from "./driver.mjs";
import { LAYER, SPRAY, SQUARE } from "./scenes.mjs";

const sets = (...changes) => changes.flatMap((change) => ["--set", change]);
const menu = (user, key, label) => user.row(key).locator(".menu").first().selectOption({ label });
const addKey = (user, key, name) => user.row(key).locator("> .rows > .adder").selectOption(name);

export async function playingAndSavingAndFollowingTheFile(user) {
  user.write("a.toml", SQUARE);
  await user.preview("a.toml");
  const { page } = user;
  for (const frame of ["19", "3"]) {
    await page.waitForFunction((frame) => document.querySelector("#picture").dataset.frame === frame, frame);
  }
  await user.button("Pause").click();
  await user.seek(7);
  await user.shows("a.toml", "--frame", "7");
  await user.button("One frame on").click();
  await user.shows("a.toml", "--frame", "8");
  await page.keyboard.press("ArrowLeft");
  await page.keyboard.press(",");
  await user.shows("a.toml", "--frame", "6");

  assert.equal(await page.locator(".opener .label").getByText(LAYER).count(), 1);
  await user.row(`layer.${LAYER}`).getByRole("slider", { name: "Velocity, x" }).fill("35");
  await user.type(`layer.${LAYER}.draw.size`, "12");
  await user.shows("a.toml", "--frame", "6", ...sets("layer.0.velocity.0=35", "layer.0.draw.size=12"));
  assert.equal(user.read("a.toml"), SQUARE);
  await user.button("Save").click();
  await user.says("Saved a.toml");
  const saved = SQUARE.replace("[ 20,0 ]", "[ 35,0 ]").replace("size = 8", "size = 12");
  assert.equal(user.read("a.toml"), saved);

  user.write("good.toml", saved);
  user.write("a.toml", saved.replace("life", "lief"));
  await user.says("did you mean `life`");
  await user.button("One frame on").click();
  await user.shows("good.toml", "--frame", "7");
  user.write("a.toml", saved.replace("red", "lime"));
  await user.shows("a.toml", "--frame", "7");
  await page.locator("#error").waitFor({ state: "hidden" });
}

export async function findingKeysAndHidingLayers(user) {
  await user.edit(SPRAY, 5);
  const { page } = user;
  assert.deepEqual((await page.locator("#keys .label").allInnerTexts()).slice(0, 2), ["Seed", "tint"]);
  await user.row("layer.a.life").hover();
  assert.match(await page.locator("aside footer").innerText(), /Seconds that a particle lives/);
  await user.button("Hide a").click();
  await user.shows("a.toml", "--frame", "5", ...sets("layer.a.visible=false"));
  await user.button("Show both alone").click();
  await user.shows("a.toml", "--frame", "5", ...sets("layer.b.visible=false"));
  await user.button("Show both alone").click();
  await user.shows("a.toml", "--frame", "5");
  assert(await user.button("Save").isDisabled(), "hiding a layer is no change to the file");

  await user.row("layer.a").locator(".opener").first().click();
  assert(await user.row("layer.a.life").isHidden());
  await page.getByRole("searchbox").fill("size over");
  assert(await user.row("layer.a.draw.size_over_life").isVisible());
  assert(await user.row("layer.b").isHidden());
  await page.getByRole("searchbox").fill("");

  await user.button("Roll the seed").click();
  const seed = await page.getByRole("textbox", { name: "Seed" }).inputValue();
  assert.notEqual(seed, "0");
  await user.shows("a.toml", "--frame", "5", "--seed", seed);
  await page.getByRole("textbox", { name: "Seed" }).fill("9007199254740993");
  await user.save();
  await until("a long seed keeps its digits", () =>
    user.read("a.toml").includes("seed = 9007199254740993\n"),
  );
}

export async function coloursGradientsAndCurves(user) {
  await user.edit(SPRAY, 5);
  await user.row("params.tint").locator("[type=color]").fill("#00ff80");
  const gradient = user.row("layer.b.draw.color_over_life");
  await gradient.locator(".knobs").dblclick();
  await gradient.locator("[type=color]").fill("#ffffff");
  const curve = user.row("layer.a.draw.size_over_life");
  await user.drag(curve.locator(".knob").nth(1), 0, 100);
  await user.save();
  const saved = SPRAY.replace("#ff8000", "#00ff80")
    .replace('"red", ', '"red", "#ffffff", ')
    .replace("0.5", "0");
  assert.equal(user.read("a.toml"), saved);
  await user.shows("a.toml", "--frame", "5");

  await user.drag(curve.locator(".knob").nth(1), 40, 0);
  await curve.getByRole("combobox", { name: "Ease" }).selectOption("out");
  await user.save();
  assert.match(user.read("a.toml"), /\{ time = 0\.[67]\d*, value = 0, ease = "out" \}/);
  await user.shows("a.toml", "--frame", "5");
}

export async function wordsSwitchesFormulasAndNewKeys(user) {
  await user.edit(SPRAY, 5);
  await addKey(user, "layer.b.draw", "shape");
  await user
    .row("layer.b.draw.shape")
    .getByRole("combobox", { name: "Shape", exact: true })
    .selectOption("square");
  await addKey(user, "layer.b.draw", "snap");
  await user.row("layer.b.draw.snap").getByRole("switch").check();
  await addKey(user, "layer.a", "gravity");
  await user.type("layer.a.gravity", "50", 1);
  await menu(user, "layer.a.draw.size", "Make it: formula");
  await user.type("layer.a.draw.size", "=4 + agee");
  await user.row("layer.a.draw.size").getByRole("alert").getByText("agee").waitFor();
  await user.type("layer.a.draw.size", "=4 + age");
  await user.row("layer.a.draw.size").getByRole("alert").waitFor({ state: "hidden" });
  await menu(user, "layer.a.group", "Remove");
  user.answer = "power";
  await user.page.getByRole("combobox", { name: "Add a parameter" }).selectOption({ label: "Number" });
  await user.save();
  const saved = SPRAY.replace('"blue"] }', '"blue"], shape = "square", snap = true }')
    .replace("[20, 30]\n", "[20, 30]\ngravity = [0, 50]\n")
    .replace("size = 8", 'size = "=4 + age"')
    .replace('group = "both"\n', "")
    .replace('8000"\n', '8000"\npower = 1\n');
  assert.equal(user.read("a.toml"), saved);
  await user.shows("a.toml", "--frame", "5");

  await user.button("+ Add a layer").click();
  await user.row("layer.layer3.speed").waitFor();
  await user.save();
  assert(user.read("a.toml").startsWith(`${saved}\n[[layer]]\nname = "layer3"\n`));
  await user.shows("a.toml", "--frame", "5");
}

export async function aLayerHasTheGroupAndTheKeysOfTheOneThatItIsLike(user) {
  const stars = SPRAY.replace("size = 8\n", 'size = 8\nshape = "star"\npoints = 7\n');
  const scene = `${stars}\n[[layer]]\nname = "c"\nlike = "a"\n`;
  await user.edit(scene, 5);
  await user.button("Hide both").click();
  await user.shows("a.toml", "--frame", "5", ...sets("layer.a.visible=false", "layer.c.visible=false"));
  await user.row("layer.c").locator(".opener").first().click();
  for (const name of ["position", "draw"]) await addKey(user, "layer.c", name);
  for (const name of ["points", "size"]) await addKey(user, "layer.c.draw", name);
  await user.save();
  assert.equal(user.read("a.toml"), `${scene}position = [20, 30]\ndraw = { points = 7, size = 8 }\n`);
}

export async function aFirstForceOrFilterIsTheOneThatIsChosen(user) {
  await user.edit(SPRAY, 5);
  for (const [key, type] of Object.entries({ force: "noise", filter: "outline" })) {
    await addKey(user, "layer.b", key);
    await addKey(user, `layer.b.${key}`, type);
  }
  await user.save();
  assert.equal(
    user.read("a.toml"),
    `${SPRAY}force = [{ type = "noise" }]\nfilter = [{ type = "outline" }]\n`,
  );
  await user.shows("a.toml", "--frame", "5");
}

export async function draggingPositionsAndUndoing(user) {
  await user.edit(SPRAY, 5);
  const { page } = user;
  await page.getByLabel("Zoom").selectOption("4");
  await user.drag(page.locator('[data-handle="layer.a.position"]'), 40, -20);
  await user.drag(page.locator('[data-handle="layer.b.position"]'), 80, 40);
  await user.save();
  const moved = SPRAY.replace("[20, 30]", "[30, 25]");
  assert.equal(user.read("a.toml"), `${moved}position = [60, 40]\n`);

  // A whole drag is one step, and the history outlasts both a save and an editor's change.
  await page.keyboard.press("Control+z");
  await user.shows("a.toml", "--frame", "5", ...sets("layer.b.position=[40, 30]"));
  await user.save();
  assert.equal(user.read("a.toml"), moved);
  user.write("a.toml", moved.replace("size = 20", "size = 9"));
  await user.shows("a.toml", "--frame", "5");
  await user.button("Undo").click();
  await user.shows("a.toml", "--frame", "5", ...sets("layer.a.position=[20, 30]"));
  await user.button("Redo").click();
  await user.shows("a.toml", "--frame", "5");

  // At a zoom of 2, the picture's 10 pixels are 5 of the scene's.
  user.write("a.toml", `camera.zoom = 2\n${SPRAY.replace("[20, 30]", "[30, 30]")}`);
  const handle = page.locator('[data-handle="layer.a.position"]');
  const left = async () =>
    (await handle.boundingBox()).x + 8 - (await page.locator("#picture").boundingBox()).x;
  await until("the handle is where the camera sees it", async () => Math.abs((await left()) - 80) < 1);
  await user.drag(handle, 40, 0);
  await user.save();
  assert.match(user.read("a.toml"), /position = \[35, 30\]/);
}
