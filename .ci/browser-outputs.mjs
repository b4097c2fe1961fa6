// Opens what checks/browser-outputs.sh made: 15 frames of 120x90 at 30 fps, with their raw pixels.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";

const [folder, executablePath] = process.argv.slice(2);

/** Over premultiplied pixels, since a canvas keeps no others. */
function psnr(shown, name) {
  const [a, b] = [Buffer.from(shown.join(""), "hex"), readFileSync(join(folder, `${name}.rgba`))];
  assert.equal(a.length, b.length, name);
  const seen = (pixels, at) => (at % 4 === 3 ? pixels[at] : (pixels[at] * pixels[at | 3]) / 255);
  const error = a.reduce((sum, _, at) => sum + (seen(a, at) - seen(b, at)) ** 2, 0);
  return 10 * Math.log10((255 ** 2 * a.length) / error);
}

const args = ["--disable-quic", "--use-angle=swiftshader", "--enable-unsafe-swiftshader"];
const browser = await chromium.launch({ executablePath, args });
try {
  const page = await browser.newPage();
  // Every request is answered from the folder. ImageDecoder needs a secure origin, as this is.
  await page.route("**/*", (route) => {
    const name = new URL(route.request().url()).pathname.slice(1);
    return route.fulfill(name ? { path: join(folder, name) } : { contentType: "text/html", body: "" });
  });
  await page.goto("http://localhost/");
  await page.evaluate(() => {
    window.pixelsOf = (image) => {
      const context = new OffscreenCanvas(120, 90).getContext("2d");
      context.drawImage(image, 0, 0);
      const { data } = context.getImageData(0, 0, 120, 90);
      return Array.from(data, (byte) => byte.toString(16).padStart(2, "0")).join("");
    };
  });

  const play = (name) =>
    page.evaluate(async (name) => {
      const data = await (await fetch(name)).arrayBuffer();
      const decoder = new ImageDecoder({ data, type: `image/${name.split(".")[1].replace("apng", "png")}` });
      await Promise.all([decoder.tracks.ready, decoder.completed]);
      const { frameCount, repetitionCount } = decoder.tracks.selectedTrack;
      const played = { frames: [], milliseconds: 0, repeats: String(repetitionCount) };
      for (let frameIndex = 0; frameIndex < frameCount; frameIndex++) {
        const { image } = await decoder.decode({ frameIndex });
        played.frames.push(pixelsOf(image));
        played.milliseconds += image.duration / 1000;
        image.close();
      }
      return played;
    }, name);
  const webps = [["opaque.webp", Infinity], ["clear.webp", 55], ["lossy.webp", 44]];
  for (const [name, least] of [["opaque.gif", 38], ["clear.gif", Infinity], ["clear.apng", 55], ...webps]) {
    const { frames, milliseconds, repeats } = await play(name);
    const score = psnr(frames, name);
    console.log(`${name}: ${score.toFixed(1)} dB, ${milliseconds} ms`);
    assert.ok(score >= least, name);
    // Chromium cuts each of an APNG's delays to whole milliseconds.
    assert.ok(Math.abs(milliseconds - 500) <= (name.endsWith("apng") ? 5 : 0), name);
    assert.equal(repeats, "Infinity");
  }
  assert.equal((await play("thrice.gif")).repeats, "2");
  assert.equal((await play("thrice.webp")).repeats, "2");

  const pixi = new URL("node_modules/pixi.js/dist/pixi.min.js", import.meta.url);
  await page.addScriptTag({ path: fileURLToPath(pixi) });
  const drawn = await page.evaluate(async () => {
    PIXI.Assets.setPreferences({ preferWorkers: false });
    const sheet = await PIXI.Assets.load("sheet.sheet.json");
    const renderer = new PIXI.Renderer({ width: 120, height: 90, backgroundAlpha: 0 });
    const sprite = new PIXI.AnimatedSprite(sheet.animations.burst, false);
    // With its pivot here, the sprite must land where the effect was on the canvas.
    sprite.position.set(60, 80);
    return sheet.animations.burst.map((_, frame) => {
      sprite.gotoAndStop(frame);
      renderer.render(sprite);
      return pixelsOf(renderer.view);
    });
  });
  const score = psnr(drawn, "clear.apng");
  console.log(`sheet in PixiJS: ${score.toFixed(1)} dB`);
  assert.ok(score >= 55);

  // The manual's snippet plays at the clip's rate and size, on a clock that is stepped by hand.
  const snippet = readFileSync(join(folder, "snippet.txt"), "utf8");
  for (const release of ["pixi.js", "pixi8"]) {
    for (const name of ["boom", "boom@2x"]) {
      await page.goto("http://localhost/");
      await page.addScriptTag({ path: fileURLToPath(pixi).replace("pixi.js", release) });
      const played = await page.evaluate(`(async () => {
        PIXI.Assets.setPreferences({ preferWorkers: false });
        const [app, ticker] = [{ stage: new PIXI.Container() }, PIXI.Ticker.shared];
        ticker.autoStart = false;
        ticker.stop();
        ${snippet.replace("boom.sheet", `${name}.sheet`)}
        ticker.lastTime = 0;
        for (let time = 10; time <= 250; time += 10) ticker.update(time);
        const [{ currentFrame, width }] = app.stage.children;
        return { currentFrame, width };
      })()`);
      assert.deepEqual(played, { currentFrame: 7, width: 120 }, `${name} in ${release}`);
    }
  }
} finally {
  await browser.close();
}
