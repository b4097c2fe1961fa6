// Measures, for each shipped scene, the time from a change to its first frame on the page's canvas.
// Usage: node .ci/preview-latency.mjs target/release/sparkreel "$(command -v chromium)" [SCENE…]
import { execFileSync } from "node:child_process";
import { appendFileSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { launch, withPreview } from "./preview-driver.mjs";

const [program, chromium, ...named] = process.argv.slice(2);
const [sparkreel, cwd] = [resolve(program), mkdtempSync(join(tmpdir(), "sparkreel-"))];
const run = (...args) => execFileSync(sparkreel, args, { cwd, stdio: "pipe" }).toString();
const RUNS = 5;

/** The median, in milliseconds. `change` returns the time at which it acted. */
async function measure(page, change) {
  const times = [];
  for (let index = 0; index < RUNS; index++) {
    await page.waitForTimeout(150);
    await page.evaluate(() => {
      const picture = document.querySelector("#picture");
      const before = picture.dataset.clip;
      window.drawn = new Promise((resolve) => {
        const observer = new MutationObserver(() => picture.dataset.clip !== before && resolve(Date.now()));
        observer.observe(picture, { attributes: true });
      });
    });
    const start = await change(index);
    times.push((await page.evaluate(() => window.drawn)) - start);
  }
  return times.sort((a, b) => a - b)[(RUNS - 1) / 2];
}

const browser = await launch(chromium);
try {
  console.log("| Scene | Slider | Save | Slider, paused at the last frame |\n|---|--:|--:|--:|");
  for (const name of named.length ? named : run("list").match(/^\S+/gm)) {
    run("new", name, "--from", name);
    await withPreview({ sparkreel, browser, cwd }, `${name}.toml`, async (page) => {
      const slide = (index) =>
        page.locator("#sliders [type=range]").last().evaluate((range, index) => {
          if (index % 2) range.stepUp();
          else range.stepDown();
          range.dispatchEvent(new Event("input"));
          return Date.now();
        }, index);
      const save = () => (appendFileSync(join(cwd, `${name}.toml`), "# Saved.\n"), Date.now());
      const row = [await measure(page, slide), await measure(page, save)];
      const last = await page.locator("#scrub").getAttribute("max");
      await page.locator("#scrub").fill(last);
      await page.locator(`#picture[data-frame="${last}"]`).waitFor();
      console.log(`| ${[name, ...row, await measure(page, slide)].join(" | ")} |`);
    });
  }
} finally {
  await browser.close();
  rmSync(cwd, { recursive: true });
}
