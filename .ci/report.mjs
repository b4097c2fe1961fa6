// Drives the page that checks/report.sh made: a red square at (90..110, 30..50) turned green.
import assert from "node:assert/strict";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const [report, executablePath] = process.argv.slice(2);
const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
try {
  const page = await browser.newPage({ viewport: { width: 1300, height: 1100 } });
  const url = pathToFileURL(report).href;
  const troubles = [];
  page.on("pageerror", (error) => troubles.push(error.message));
  page.on("console", (message) => troubles.push(message.text()));
  page.on("dialog", (dialog) => troubles.push("a name ran as script") && dialog.dismiss());
  page.on("request", (request) => {
    if (request.url() !== url && !request.url().startsWith("data:")) troubles.push(request.url());
  });
  await page.clock.install();
  await page.goto(url);

  assert.match(await page.locator("h2").innerText(), /<img src=x onerror=alert\(1\)>/);
  assert.match(await page.locator("ul").innerText(), /<script>alert\(2\)<\/script>/);
  const article = page.locator("article:visible");
  const press = (name) => article.getByRole("button", { name, exact: true }).click();
  assert.equal(await article.getAttribute("data-frame"), "1");
  assert.deepEqual(await article.locator("figcaption:visible").allInnerTexts(), ["expected", "actual", "diff"]);

  // Where a pixel of the frame is on the screen, and the colour that the screen has there.
  const place = async (figure, x, y) => {
    const box = await article.locator(`.${figure} .stage`).boundingBox();
    return { x: box.x + ((x + 0.5) * box.width) / 160, y: box.y + ((y + 0.5) * box.height) / 120 };
  };
  const shown = async (figure, x, y) => {
    const shot = await page.screenshot({ clip: { ...(await place(figure, x, y)), width: 1, height: 1 } });
    return page.evaluate(async (bytes) => {
      const context = new OffscreenCanvas(1, 1).getContext("2d");
      context.drawImage(await createImageBitmap(new Blob([new Uint8Array(bytes)])), 0, 0);
      return context.getImageData(0, 0, 1, 1).data.slice(0, 3).join();
    }, [...shot]);
  };
  const [RED, GREEN, YELLOW, BACKGROUND] = ["255,0,0", "0,255,0", "255,255,0", "16,32,48"];
  assert.equal(await shown("expected", 100, 40), RED);
  assert.equal(await shown("actual", 100, 40), GREEN);
  assert.equal(await shown("diff", 100, 40), YELLOW);

  await press("Largest difference");
  assert.equal((await article.locator(".actual img").boundingBox()).width, 160 * 16);
  assert.equal(await shown("actual", 90, 30), BACKGROUND);
  assert.equal(await shown("actual", 91, 30), GREEN);
  const { x, y } = await place("expected", 93, 32);
  await page.mouse.move(x, y);
  assert.equal(await article.locator("output").innerText(), "(93, 32)  expected #ff0000ff  actual #00ff00ff");
  await article.locator(".expected .pane").evaluate((pane) => (pane.scrollLeft = 200));
  await page.waitForFunction(() => Math.abs(document.querySelector(".diff .pane").scrollLeft - 200) <= 1);

  await press("Fit");
  await press("Slider");
  await article.getByRole("slider").fill("62.5");
  assert.equal(await shown("overlay", 95, 40), RED);
  assert.equal(await shown("overlay", 105, 40), GREEN);

  await press("Largest difference");
  const [pane, divider] = [await article.locator(".overlay .pane").boundingBox(), await article.locator(".divider").boundingBox()];
  assert(divider.x > pane.x && divider.x < pane.x + pane.width, "the divider is out of sight");
  await press("Fit");

  await page.clock.pauseAt(Date.now() + 60_000);
  await press("Blink");
  assert.equal(await shown("overlay", 100, 40), RED);
  await page.clock.runFor(500);
  assert.equal(await shown("overlay", 100, 40), GREEN);

  await page.getByRole("button", { name: "Frame 6" }).click();
  assert.equal(await article.getAttribute("data-frame"), "6");
  assert.deepEqual(troubles, []);

  await page.goto(new URL("diff.html", url).href);
  assert.equal(await article.getAttribute("data-frame"), "8");
  assert.equal(await page.getByRole("button", { name: "Frame 8, the worst" }).count(), 1);
  await page.getByRole("button", { name: "Frame 0" }).click();
  assert.equal(await shown("diff", 10, 10), "132,9,0");
  assert.match(await article.locator(".legend").innerText(), /within the tolerance/);

  await page.goto(new URL("look.html", url).href);
  assert.match(await page.locator("li").first().innerText(), /only the look changed, in layer `<\/li>/);
  console.log("the report works in Chromium", browser.version());
} finally {
  await browser.close();
}
