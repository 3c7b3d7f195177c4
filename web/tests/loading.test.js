// Evaluator files, and downloads that fail.

import assert from "node:assert/strict";
import { boardTests, drop, launch, newGame, playToTheEnd, tally, waiting } from "./browser.js";
import { shipped } from "./helpers.js";

const boardTest = await boardTests(await launch());
const failing = (pattern, answer) => ({ before: (context) => context.route(pattern, answer) });

async function retry(page) {
  await page.context().unrouteAll({ behavior: "ignoreErrors" });
  await page.click("#remedy:has-text('Retry')");
}

boardTest("two runs' files are told apart, warned of, tallied, renamed and removed", async (page) => {
  await page.check("#fast");
  for (const name of ["v1/stars-2", "v1/classic-2"]) {
    await drop(page, "evaluator.safetensors", shipped(name));
    await page.waitForSelector("#setup[open]");
    assert.ok(await page.isHidden("#setup-warning"));
    await page.selectOption("[name=pieces]", "1");
    assert.ok(await page.isHidden("#setup-warning"), "a game of fewer pieces is an ending of the network's own");
    await page.locator("#options").evaluate((details) => details.setAttribute("open", ""));
    await page.check("[name=enter_on_one]");
    assert.match(await page.textContent("#setup-warning"), /evaluator \w{8} was trained under other rules/);
    await newGame(page, {});
    await playToTheEnd(page);
  }
  const names = async () => (await tally(page)).filter((_, cell) => cell % 5 === 0);
  const [second, first] = await names();
  assert.ok(first !== second && first === "evaluator 485e5c99");

  await page.locator("#evaluators input").last().fill("mine");
  await page.keyboard.press("Enter");
  await page.waitForSelector("#tally:has-text('mine')");
  await page.locator("#evaluators button").last().click();
  await page.waitForSelector("#notice:has-text('has a seat')");
  await page.click("#dismiss");
  await page.locator("#evaluators button").first().click();
  await page.waitForFunction(() => document.querySelectorAll("#evaluators li").length === 1);
  await page.reload();
  await waiting(page);
  assert.deepEqual([await page.inputValue("#evaluators input"), await names()], ["mine", ["mine", first]]);
});

boardTest(
  "a network that stalls holds up no game against Easy, and can be fetched again",
  async (page) => {
    await waiting(page);
    await page.check("#fast");
    await page.waitForSelector("#downloads p:has-text('Downloading the network')");
    await newGame(page, { seat1: "easy", pieces: "2" });
    await playToTheEnd(page);
    await page.waitForSelector("#notice:has-text('the network could not be downloaded'):has-text('nothing came')");
    await retry(page);
    await page.waitForSelector("#review td");
    await page.waitForSelector("#sides .chance:has-text('%')");
  },
  failing("**/*.safetensors", () => undefined),
);

for (const [what, pattern, cause] of [
  ["network", "**/*.safetensors", "the server answered 404"],
  ["worker", "**/worker.js", "worker.js, could not be loaded"],
]) {
  boardTest(
    `a missing ${what} is named, and the game goes on after a retry`,
    async (page) => {
      await waiting(page);
      await newGame(page, { seat0: "net", pieces: "2" });
      assert.equal(await waiting(page), "stuck");
      await page.waitForSelector(`#notice:has-text('cannot go on'):has-text('${cause}')`);
      await retry(page);
      await page.check("#fast");
      await page.waitForSelector('body[data-waiting="over"]');
      await page.waitForSelector("#sides .chance:has-text('%')");
    },
    failing(pattern, (route) => route.fulfill({ status: 404, body: "not found" })),
  );
}

boardTest(
  "an engine that does not arrive is not blamed on the browser",
  async (page) => {
    await page.waitForSelector("#notice:has-text('The engine could not be downloaded')");
    await retry(page);
    await page.waitForSelector("#roll:enabled");
  },
  failing("**/ludo.wasm", (route) => route.abort()),
);
