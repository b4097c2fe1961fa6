// Starts `sparkreel preview` and opens its page in Chromium, for the check and for the benchmark.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { chromium } from "playwright-core";

export const launch = (executablePath) =>
  chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });

/** Runs `use(page)` on a preview of `scene`. Returns the exit code after Ctrl-C, and what the page did wrong. */
export async function withPreview({ sparkreel, browser, cwd }, scene, use) {
  const server = spawn(sparkreel, ["preview", scene, "--quiet"], { cwd, stdio: ["ignore", "pipe", "inherit"] });
  const ended = once(server, "exit");
  const troubles = [];
  let page;
  try {
    const [url] = await once(createInterface(server.stdout), "line");
    page = await browser.newPage({ viewport: { width: 1300, height: 800 } });
    page.on("pageerror", (error) => troubles.push(error.message));
    page.on("dialog", (dialog) => troubles.push("a name ran as script") && dialog.dismiss());
    page.on("request", (request) => request.url().startsWith(url) || troubles.push(request.url()));
    await page.goto(url);
    await page.locator("#picture[data-frame]").waitFor();
    await use(page);
  } finally {
    // With the page still open, and so with a request still waiting for news.
    server.kill("SIGINT");
    await ended;
    await page?.close();
  }
  return { code: server.exitCode, troubles };
}
