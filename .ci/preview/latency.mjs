// Measures, for each shipped scene, the time from a change to its first frame on the page's canvas,
// and the frames that `fluid` shows while it is performed.
// Usage: node .ci/preview/latency.mjs target/release/sparkreel "$(command -v chromium)" [SCENE…]
import { resolve } from "node:path";
import { launch, User } from "./driver.mjs";

const [program, chromium, ...named] = process.argv.slice(2);
const RUNS = 5;
/** Milliseconds of play between two changes. */
const PAUSE = 400;

/** The median milliseconds until a new clip shows. `change` gives the time at which it acted. */
async function measure({ page }, change) {
  const [times, drafts] = [[], []];
  for (let index = 0; index < RUNS; index++) {
    await page.waitForTimeout(PAUSE);
    await page.evaluate(() => {
      const picture = document.querySelector("#picture");
      const before = picture.dataset.clip;
      window.drawn = new Promise((resolve) => {
        const look = () => picture.dataset.clip !== before && resolve([Date.now(), picture.dataset.coarse]);
        new MutationObserver(look).observe(picture, { attributes: true });
      });
    });
    const start = await change(index);
    const [end, isCoarse] = await page.evaluate(() => window.drawn);
    times.push(end - start);
    drafts.push(isCoarse === "true");
  }
  return `${times.sort((a, b) => a - b)[(RUNS - 1) / 2]}${drafts.includes(true) ? " (draft)" : ""}`;
}

async function changes(user, name) {
  user.run("new", name, "--from", name);
  const file = `${name}.toml`;
  const text = user.read(file);
  await user.preview(file);
  const { page } = user;
  const roll = () =>
    user.button("Roll the seed").evaluate((button) => ((now) => (button.click(), now))(Date.now()));
  const hide = () =>
    page
      .locator(".tools button:last-child")
      .first()
      .evaluate((button) => ((now) => (button.click(), now))(Date.now()));
  const save = (index) => (
    user.write(file, `seed = ${index + 100}\n${text.replace(/^seed = .*\n/m, "")}`),
    Date.now()
  );
  const saved = await measure(user, save);
  const [motion, look] = [await measure(user, roll), await measure(user, hide)];
  await hide();
  await page.waitForTimeout(PAUSE);
  await page.locator("#scrub").fill(await page.locator("#scrub").getAttribute("max"));
  return [name, motion, look, saved, await measure(user, roll)];
}

/** Presses an arrow every quarter of a second, for the length of the clip. */
async function performing(user) {
  await user.preview("fluid");
  const { page } = user;
  await user.button("Record").click();
  await page.evaluate(() => {
    const picture = document.querySelector("#picture");
    window.seen = new Set();
    const look = () => document.body.dataset.phase === "recording" && window.seen.add(picture.dataset.frame);
    new MutationObserver(look).observe(picture, { attributes: true });
  });
  for (let press = 0; !press || (await user.button("Stop").isVisible()); press++) {
    await page.keyboard.press(["ArrowLeft", "ArrowUp", "ArrowRight", "ArrowDown"][press % 4], { delay: 250 });
  }
  const frames = Number(await page.locator("#scrub").getAttribute("max")) + 1;
  return `\nWhile it is performed, fluid shows ${await page.evaluate(() => window.seen.size)} of ${frames} frames.`;
}

const browser = await launch(chromium);
async function as(use) {
  const user = new User(resolve(program), browser);
  return Promise.resolve(use(user)).finally(() => user.leave());
}
try {
  console.log("| Scene | Motion | Look | A save | Motion, paused at the last frame |\n|---|--:|--:|--:|--:|");
  const scenes = named.length ? named : await as((user) => user.run("list").toString().match(/^\S+/gm));
  for (const name of scenes) console.log(`| ${(await as((user) => changes(user, name))).join(" | ")} |`);
  if (scenes.includes("fluid")) console.log(await as(performing));
} finally {
  await browser.close();
}
