// Looking at a scene, taking it away, and starting one.
import assert from "node:assert/strict";
import { chmodSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { until } from "./driver.mjs";
import { GAS, SPRAY, SQUARE } from "./scenes.mjs";

const RED = [255, 0, 0, 255];

export async function zoomAndBackdrop(user) {
  await user.edit(SQUARE, 10);
  const squares = [await user.onScreen(5, 5), await user.onScreen(15, 5), await user.onScreen(15, 15)];
  assert.notDeepEqual(squares[0], squares[1], "there is no checkerboard");
  assert.deepEqual(squares[0], squares[2]);
  await user.page.getByLabel("Backdrop", { exact: true }).selectOption("White");
  await user.page.getByLabel("Zoom").selectOption("8");
  // The square's left edge is at 26.
  assert.deepEqual(
    [await user.onScreen(26 * 8 - 1, 240), await user.onScreen(26 * 8, 240)],
    [[255, 255, 255, 255], RED],
  );
}

export async function paletteAndPasses(user) {
  user.write("plain.toml", SPRAY);
  user.write("colors.hex", "000000\nffffff\n");
  await user.edit(`${SPRAY}\n[export]\npalette = "colors.hex"\n`, 5);
  await user.shows("plain.toml", "--frame", "5", "--palette", "black,white");
  user.write("colors.hex", "000000\nff0000\n");
  await user.shows("plain.toml", "--frame", "5", "--palette", "black,red");
  await user.page.getByRole("switch", { name: "Palette" }).uncheck();
  await user.shows("plain.toml", "--frame", "5");
  await user.page.getByLabel("Pass", { exact: true }).selectOption("id");
  await user.shows("plain.toml", "--frame", "5", "--pass", "id");
}

export async function aGasShowsAMarkedDraftAndThenItsTrueFrames(user) {
  await user.edit(GAS, 9);
  await user.shows("a.toml", "--frame", "9");
  await user.page.evaluate(() => {
    const sign = document.querySelector("#coarse");
    new MutationObserver(() => (window.wasMarked ||= sign.checkVisibility())).observe(sign, {
      attributes: true,
    });
  });
  await user.type("layer.fuel.feed.size", "16");
  await user.shows("a.toml", "--frame", "9", "--set", "layer.fuel.feed.size=16");
  assert(await user.page.evaluate(() => window.wasMarked));
  assert(await user.page.locator("#coarse").isHidden());
}

export async function exportsHaveTheBytesOfTheirCommands(user) {
  await user.edit(SPRAY, 5, "--seed", "3", "--scale", "2");
  const { page } = user;
  await user.type("layer.a.draw.size", "14");
  await user.button("Hide b").click();
  await user.button("Export").click();
  const flags = [
    "--seed",
    "3",
    "--scale",
    "2",
    "--set",
    "layer.a.draw.size=14",
    "--set",
    "layer.b.visible=false",
  ];
  for (const [product, name] of [
    ["GIF", "a.gif"],
    ["WebP", "a.webp"],
    ["Sprite sheet", "a_sheet.png"],
  ]) {
    await page.getByRole("radio", { name: product }).check();
    const download = page.waitForEvent("download", (download) => download.suggestedFilename() === name);
    await page.getByRole("dialog").getByRole("button", { name: "Export" }).click();
    const bytes = readFileSync(await (await download).path());
    assert(!user.list().includes(name), "the preview wrote a file that is not its scene's");
    user.shell(await page.locator("#command").innerText());
    assert(bytes.equals(user.bytes(name)), name);
    user.run("render", "a.toml", ...flags, "-o", `own-${name}`, ...(name.endsWith("png") ? ["--sheet"] : []));
    assert(bytes.equals(user.bytes(`own-${name}`)), name);
  }
}

export async function aLongExportShowsProgressAndCanBeCancelled(user) {
  await user.edit(SPRAY.replace("duration = 1", "duration = 90000"), 0);
  await user.button("Export").click();
  await user.page.getByRole("dialog").getByRole("button", { name: "Export" }).click();
  await user.page.getByText(/^[1-9]\d* of 900000 frames$/).waitFor();
  await user.button("Cancel").click();
  await user.page.getByRole("progressbar").waitFor({ state: "hidden" });
}

export async function theGalleryStartsACopyInTheBrowserThatOpens(user) {
  user.write("xdg-open", '#!/bin/sh\necho "$1" >opened.new && mv opened.new opened\n');
  chmodSync(join(user.cwd, "xdg-open"), 0o755);
  user.env = { PATH: `${user.cwd}:${process.env.PATH}` };
  user.write("taken.toml", SQUARE);
  await user.start("--open");
  await until("a browser is opened", () => user.list().includes("opened"));
  assert.equal(user.read("opened").trim(), user.url);
  await user.visit();
  const { page } = user;
  await page.waitForFunction(() => document.querySelector(".card img")?.naturalWidth > 0);
  await page.getByRole("button", { name: /^pixelboom/ }).click();
  await page.getByLabel("Name").fill("taken");
  await user.button("Start").click();
  await page.getByText("taken.toml already exists").waitFor();
  await page.getByLabel("Name").fill("boom");
  await user.button("Start").click();
  await page.locator("#picture[data-frame]").waitFor();
  assert.equal(await page.locator("#scene").innerText(), "boom.toml");
  assert(user.run("render", "boom.toml", "-o", "-").equals(user.run("render", "pixelboom", "-o", "-")));
  assert.equal(user.read("taken.toml"), SQUARE);
}
