// Starts `sparkreel preview` and opens its page in Chromium, for the check and for the benchmark.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { chromium } from "playwright-core";

export const launch = (executablePath) =>
  chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });

export async function until(what, holds) {
  for (const end = Date.now() + 30_000; !(await holds()); await sleep(30)) {
    assert(Date.now() < end, `it never came true that ${what}`);
  }
}

/** A person with a folder, a terminal and a browser. */
export class User {
  cwd = mkdtempSync(join(tmpdir(), "sparkreel-"));
  env = process.env;
  /** What the page did wrong. */
  troubles = [];
  /** The answer to the page's next question. */
  answer = null;

  constructor(sparkreel, browser) {
    this.sparkreel = sparkreel;
    this.browser = browser;
  }

  run = (...args) => execFileSync(this.sparkreel, args, { cwd: this.cwd, maxBuffer: 1 << 26, stdio: "pipe" });
  bytes = (name) => readFileSync(join(this.cwd, name));
  read = (name) => this.bytes(name).toString();
  list = () => readdirSync(this.cwd).sort();
  button = (name) => this.page.getByRole("button", { name, exact: true });
  row = (key) => this.page.locator(`[data-key=${JSON.stringify(key)}]`);
  says = (text) => this.page.locator("#notices").getByText(text).waitFor();

  /** By renaming, as editors do. */
  write(name, text) {
    writeFileSync(join(this.cwd, "swap"), text);
    renameSync(join(this.cwd, "swap"), join(this.cwd, name));
  }

  /** Runs a command that the page shows. */
  shell(line) {
    execFileSync("sh", ["-c", `sparkreel() { "$0" "$@"; }; ${line}`, this.sparkreel], {
      cwd: this.cwd,
      stdio: "pipe",
    });
  }

  async start(...args) {
    this.server = spawn(this.sparkreel, ["preview", "--quiet", ...args], { cwd: this.cwd, env: this.env });
    this.ended = once(this.server, "close");
    this.said = "";
    this.server.stderr.on("data", (text) => (this.said += text));
    const failed = this.ended.then(() => [undefined]);
    [this.url] = await Promise.race([once(createInterface(this.server.stdout), "line"), failed]);
    assert(this.url, this.said);
  }

  /** Presses Ctrl-C, with the page still open and so with a request still waiting for news. */
  async stop() {
    this.server.kill("SIGINT");
    await this.ended;
    assert.equal(this.server.exitCode, 130, this.said);
  }

  async visit() {
    const page = (this.page = await this.browser.newPage({ viewport: { width: 1300, height: 800 } }));
    page.on("pageerror", (error) => this.troubles.push(error.stack));
    page.on("request", (request) => request.url().startsWith(this.url) || this.troubles.push(request.url()));
    page.on("dialog", (dialog) => {
      if (dialog.type() === "alert") this.troubles.push("a name ran as script");
      return dialog.accept(this.answer ?? undefined);
    });
    await page.goto(this.url);
  }

  async preview(...args) {
    await this.start(...args);
    await this.visit();
    await this.page.locator("#picture[data-frame]").waitFor();
  }

  /** Previews `text` as a.toml, paused at a frame. */
  async edit(text, frame, ...flags) {
    this.write("a.toml", text);
    await this.preview("a.toml", ...flags);
    await this.seek(frame);
  }

  async seek(frame) {
    await this.page.locator("#scrub").fill(String(frame));
    await this.page.locator(`#picture[data-frame="${frame}"]`).waitFor();
  }

  async type(key, text, index = 0) {
    await this.row(key).getByRole("textbox").nth(index).fill(text);
    await this.page.keyboard.press("Enter");
  }

  async save() {
    await this.page.keyboard.press("Control+s");
    await this.page.locator("#unsaved").waitFor({ state: "hidden" });
  }

  /** Drags from the middle of an element. */
  async drag(element, right, down) {
    await element.hover();
    const { x, y, width, height } = await element.boundingBox();
    await this.page.mouse.down();
    await this.page.mouse.move(x + width / 2 + right, y + height / 2 + down, { steps: 4 });
    await this.page.mouse.up();
  }

  /** Waits until the canvas holds the pixels that `render` gives for these arguments. */
  async shows(...args) {
    const expected = this.run("render", ...args, "-o", "-").toString("base64");
    const pixels = (canvas) => {
      const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
      return btoa(Array.from(data, (level) => String.fromCharCode(level)).join(""));
    };
    await until(
      `the page shows ${args.join(" ")}`,
      async () => (await this.page.locator("#picture").evaluate(pixels)) === expected,
    );
  }

  /** The colour that the screen has at a place on the picture. */
  async onScreen(x, y) {
    const box = await this.page.locator("#picture").boundingBox();
    const shot = await this.page.screenshot({ clip: { x: box.x + x, y: box.y + y, width: 1, height: 1 } });
    return this.page.evaluate(
      async (bytes) => {
        const context = new OffscreenCanvas(1, 1).getContext("2d");
        context.drawImage(await createImageBitmap(new Blob([new Uint8Array(bytes)])), 0, 0);
        return [...context.getImageData(0, 0, 1, 1).data];
      },
      [...shot],
    );
  }

  async leave() {
    try {
      if (this.server?.exitCode === null) await this.stop();
    } finally {
      await this.page?.close();
      rmSync(this.cwd, { recursive: true });
    }
    assert.deepEqual(this.troubles, []);
  }
}
