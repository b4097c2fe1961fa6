// Nothing that is done on the page is lost, refused or slow without a word.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { until } from "./driver.mjs";
import { FOLLOWER, SPRAY } from "./scenes.mjs";

const stateOf = (user) => user.page.evaluate(async () => (await fetch("state")).json());

export async function aTakeHoldsOnlyWhatWasPerformed(user) {
  await user.edit(FOLLOWER, 0, "--scale", "2");
  const { page } = user;
  await user.button("Record").click();
  const box = await page.locator("#picture").boundingBox();
  const moveTo = (x, y) =>
    page.mouse.move(box.x + (x / 80) * box.width, box.y + (y / 60) * box.height, { steps: 3 });
  await moveTo(10, 10);
  await page.mouse.down();
  await page.keyboard.press("ArrowUp", { delay: 300 });
  await moveTo(70, 45);
  await page.mouse.up();
  await page.keyboard.down("ArrowLeft");
  await moveTo(2, 58);
  await user.button("Stop").click();
  await user.button("Save recording").dblclick();
  const inputs = ["--input", "a.pointer.csv", "--input", "a.keys.csv"];
  await user.says(`sparkreel render a.toml --scale 2 ${inputs.join(" ")}`);
  assert.deepEqual(user.list(), ["a.keys.csv", "a.pointer.csv", "a.toml"]);

  const strokes = user
    .read("a.keys.csv")
    .trim()
    .split("\n")
    .slice(1)
    .map((row) => row.split(","));
  assert.deepEqual(
    strokes.map(([, key, down]) => `${key} ${down}`),
    ["up true", "up false", "left true", "left false"],
  );
  assert(strokes[0][0] >= 1 && strokes[1][0] - strokes[0][0] > 0.2, "keys are in scene time");
  const trail = user
    .run("trace", "a.toml", "--frame", "599", "--json", ...inputs)
    .toString()
    .trim()
    .split("\n");
  const places = [trail[0], trail.at(-1)]
    .map((line) => JSON.parse(line))
    .map(({ x, y }) => [x, y].map(Math.round));
  assert.deepEqual(places, [
    [10, 10],
    [70, 45],
  ]);
  await user.seek(599);
  await user.shows("a.toml", "--frame", "599", "--scale", "2", ...inputs);
}

export async function aTakeOutlastsLatePressesAndIsMarkedAndSaved(user) {
  await user.edit(FOLLOWER.replace("duration = 60", "duration = 1"), 0);
  const { page } = user;
  const record = async (key) => {
    await user.button("Record").click();
    await page.locator("#picture").hover();
    await page.keyboard.press(key);
    await until(
      "the take is over",
      async () =>
        (await stateOf(user)).performance.live === false && (await user.button("Record").isVisible()),
    );
  };
  await record("ArrowUp");
  await page.keyboard.press("ArrowLeft");
  await page.locator("#picture").click();
  await page.getByText("This recording is not saved").waitFor();
  assert.match(await page.title(), /^•/);
  await record("ArrowLeft");
  await user.says("Undo brings the earlier recording back");
  await user.button("Undo").click();
  await user.save();
  assert.match(user.read("a.keys.csv"), /^time,key,down\n[\d.]+,up,true\n[\d.]+,up,false\n$/);
}

export async function aPressGoesOnFromASnapshot(user) {
  await user.edit(FOLLOWER, 0);
  await user.button("Record").click();
  await user.page.keyboard.press("ArrowUp");
  await user.page.waitForFunction(() => document.querySelector("#picture").dataset.frame > 8);
  await user.page.keyboard.down("ArrowLeft");
  await until("the press has arrived", async () => (await stateOf(user)).performance.keys.length === 3);
  assert((await stateOf(user)).clip.simulated > 8);
}

export async function changesOutlastATypoAndAnOldErrorGoes(user) {
  await user.edit(SPRAY, 5);
  const mine = ["a.toml", "--frame", "5", "--set", "layer.a.draw.size=14"];
  await user.type("layer.a.draw.size", "14");
  await user.shows(...mine);
  for (const [typo, error] of [
    ["size = 8 8", "a.toml:21"],
    ["sise = 8", "did you mean `size`"],
  ]) {
    user.write("a.toml", SPRAY.replace("size = 8", typo));
    await user.says(error);
    await user.page.keyboard.press("Control+s");
    if (typo.startsWith("size")) await user.says("nothing was saved");
    else await user.says("you had set layer.a.draw.size = 14");
  }
  user.write("a.toml", SPRAY.replace("fps", "fsp"));
  await user.says("did you mean `fps`");
  user.write("a.toml", `# Mended.\n${SPRAY}`);
  await user.page.locator("#error").waitFor({ state: "hidden" });
  await user.shows(...mine);

  user.write("a.toml", SPRAY.replace("size = 8", "size = 3"));
  await user.shows("a.toml", "--frame", "5");
  await user.button("Use mine").click();
  await user.shows(...mine);
  await user.page.locator("#overruled").waitFor({ state: "hidden" });
}

export async function changesOutlastARestartAndAReload(user) {
  await user.edit(SPRAY, 5);
  await user.type("layer.a.draw.size", "14");
  await user.shows("a.toml", "--frame", "5", "--set", "layer.a.draw.size=14");
  await user.stop();
  assert.match(user.said, /not saved: --set layer.a.draw.size=14/);
  await user.says("This page keeps your unsaved changes");
  await user.type("layer.b.life", "3");
  await user.start("a.toml", "--port", new URL(user.url).port);
  await user.shows("a.toml", "--frame", "5", "--set", "layer.a.draw.size=14", "--set", "layer.b.life=3");
  await user.page.reload();
  await user.button("Save").click();
  await user.says("Saved a.toml");
  assert.equal(user.read("a.toml"), SPRAY.replace("size = 8", "size = 14").replace("2\ndraw =", "3\ndraw ="));
}

export async function aBadNumberIsExplainedAndGoesWithRevert(user) {
  await user.edit(SPRAY, 5);
  const row = user.row("layer.a.emit.burst");
  for (const [text, why] of [
    ["1,000", "Type 1000"],
    ["many", "Type a number"],
    ["2.5", "whole number"],
    ["-1", "The least is 0"],
  ]) {
    await user.type("layer.a.emit.burst", text);
    await row.getByRole("alert").getByText(why).waitFor();
  }
  await user.button("Revert").click();
  await row.getByRole("alert").waitFor({ state: "hidden" });
  assert.equal(await row.locator("[aria-invalid=false]").inputValue(), "9");
  await user.type("layer.a.life", "0,5");
  await user.save();
  assert.equal(user.read("a.toml"), SPRAY.replace("life = 2", "life = 0.5"));
}

export async function noSliderOfExplosionEndsInAnError(user) {
  await user.preview("explosion", "--scale", "0.1", "--frame", "0");
  const { page } = user;
  for (let closed; await (closed = page.locator(".opener[aria-expanded=false]").first()).count();)
    await closed.click();
  const { count, errors } = await page.evaluate(async () => {
    const state = async (after) => (await fetch(`state?after=${after}`)).json();
    const [sliders, errors] = [document.querySelectorAll("#keys [type=range]"), []];
    for (const slider of sliders) {
      if (!slider.checkVisibility()) continue;
      for (const end of [slider.min || "0", slider.max].filter((end) => end !== slider.value)) {
        const before = await state(0);
        slider.value = end;
        slider.dispatchEvent(new Event("input"));
        const after = await state(before.version);
        if (after.error) errors.push(`${slider.closest(".row").dataset.key} at ${end}: ${after.error}`);
      }
      document.querySelector("#revert").click();
      for (let now = await state(0); now.draft.text !== now.file.text;) now = await state(now.version);
    }
    return { count: sliders.length, errors };
  });
  assert(count > 50);
  assert.deepEqual(errors, []);
}

export async function keysAndNarrowWindowsAndSlowWork(user) {
  await user.edit(SPRAY, 5);
  const { page } = user;
  await user.button("One frame on").click();
  await page.keyboard.press("Space");
  await user.button("Pause").click();

  const box = user.row("layer.a.life").getByRole("textbox");
  await box.fill("4");
  await page.keyboard.press("Control+s");
  await user.says("Saved a.toml");
  assert.match(user.read("a.toml"), /life = 4/);
  assert(await box.evaluate((box) => box === document.activeElement), "saving took the focus");

  await page.route("**/frame?*", async (route) => (await sleep(800), route.continue().catch(() => {})));
  await user.button("One frame back").click();
  await page.getByText("Working").waitFor();
  await page.getByText("Working").waitFor({ state: "hidden" });

  await page.setViewportSize({ width: 360, height: 640 });
  assert((await page.locator("#scrub").boundingBox()).width >= 90);
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
}

export async function otherServersCookiesDoNoHarm(user) {
  await user.edit(SPRAY, 5);
  const cookie = (_, index) => ({ name: `other${index}`, value: "x".repeat(4000), url: "http://127.0.0.1/" });
  await user.page.context().addCookies(Array.from({ length: 40 }, cookie));
  await user.page.reload();
  await user.type("layer.a.life", "4");
  await user.save();
  assert.match(user.read("a.toml"), /life = 4/);
}
