// Uses the preview as a person would, and compares its canvas with what `render` draws.
// Usage: node .ci/preview/check.mjs SPARKREEL CHROMIUM [TEST…]
import { resolve } from "node:path";
import { launch, User } from "./driver.mjs";
import * as editing from "./editing.mjs";
import * as faults from "./faults.mjs";
import * as showing from "./showing.mjs";

const [sparkreel, chromium, ...named] = process.argv.slice(2);
const tests = Object.entries({ ...editing, ...faults, ...showing }).filter(
  ([name]) => !named.length || named.includes(name),
);
const browser = await launch(chromium);
for (const [name, test] of tests) {
  const user = new User(resolve(sparkreel), browser);
  try {
    await test(user).finally(() => user.leave());
    console.log(`ok ${name}`);
  } catch (error) {
    console.log(`FAILED ${name}`, error);
    process.exitCode = 1;
  }
}
await browser.close();
