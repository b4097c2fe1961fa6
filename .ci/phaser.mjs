// The manual's Phaser scene plays a sheet at its own rate and size, on a clock that is stepped by hand.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";

const [folder, executablePath] = process.argv.slice(2);
const read = (name) => readFileSync(join(folder, name), "utf8");
const { animations, frames, meta } = JSON.parse(read("puff.sheet.json"));

const browser = await chromium.launch({ executablePath });
try {
  const page = await browser.newPage();
  // Every request is answered from the folder.
  await page.route("**/*", (route) => {
    const name = new URL(route.request().url()).pathname.slice(1);
    const blank = { contentType: "text/html", body: "" };
    return route.fulfill(name ? { path: join(folder, name) } : blank);
  });
  await page.goto("http://localhost/");
  const phaser = new URL("node_modules/phaser/dist/phaser.min.js", import.meta.url);
  await page.addScriptTag({ path: fileURLToPath(phaser) });
  const played = await page.evaluate(`new Promise((resolve) => {
    ${read("game.txt")}
    class Stepped extends Game {
      create() {
        super.create();
        const [sprite] = this.children.list;
        for (let step = 0; step < 9; step++) sprite.preUpdate(0, ${500 / meta.fps});
        resolve({ frame: sprite.frame.name, width: sprite.width });
      }
    }
    new Phaser.Game({ type: Phaser.CANVAS, scene: Stepped, audio: { noAudio: true } });
  })`);
  const frame = animations.puff[4];
  assert.deepEqual(played, { frame, width: frames[frame].sourceSize.w });
} finally {
  await browser.close();
}
