// The board in real headless Chromium.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { serve } from "../tools/serve.js";
import { launch } from "./browser.js";
import { ludo, ROOT, scratchFolder } from "./helpers.js";

const [server, browser, folder] = [await serve(0), await launch(), scratchFolder()];
const address = `http://127.0.0.1:${server.address().port}/`;
after(async () => {
  await browser.close();
  server.close();
});

/** Runs `steps` on a page with fresh storage, which must raise no error and make no outside request. */
function boardTest(name, steps, options = {}) {
  test(name, async () => {
    const context = await browser.newContext({ reducedMotion: "reduce", ...options });
    const [page, faults] = [await context.newPage(), []];
    page.setDefaultTimeout(120_000);
    page.on("pageerror", (error) => faults.push(error.message));
    context.on("request", (request) => request.url().startsWith(address) || faults.push(request.url()));
    await page.goto(address);
    await waiting(page);
    await steps(page);
    assert.deepEqual(faults, []);
    await context.close();
  });
}

async function waiting(page) {
  const body = await page.waitForSelector('body[data-waiting]:not([data-waiting="nothing"])');
  return body.getAttribute("data-waiting");
}

async function newGame(page, choices, seed = 3) {
  if (!(await page.isVisible("#setup"))) await page.click("#new");
  for (const [name, value] of Object.entries(choices)) await page.selectOption(`[name=${name}]`, value);
  await page.locator("details").evaluate((details) => details.setAttribute("open", ""));
  await page.fill("[name=seed]", String(seed));
  await page.click("#setup [type=submit]");
}

async function clickPiece(page, act = (x, y) => page.mouse.click(x, y)) {
  const piece = page.locator(".piece.movable .body").first();
  await piece.scrollIntoViewIfNeeded();
  const { x, y, width, height } = await piece.boundingBox();
  await act(x + width / 2, y + height / 2);
}

async function playToTheEnd(page) {
  while ((await waiting(page)) !== "over") await clickPiece(page);
}

const saved = (page) => page.evaluate(() => JSON.parse(localStorage.getItem("ludo-rl.game")));

async function drop(page, name, bytes) {
  const dataTransfer = await page.evaluateHandle(
    ([name, encoded]) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([Uint8Array.from(atob(encoded), (letter) => letter.charCodeAt(0))], name));
      return transfer;
    },
    [name, bytes.toString("base64")],
  );
  await page.dispatchEvent("body", "drop", { dataTransfer });
}

boardTest("a whole game by clicks is tallied, downloads, is analysed and replays", async (page) => {
  await page.check("#fast");
  await newGame(page, { seat1: "expert" });
  await waiting(page);
  await page.click("#hint");
  await page.waitForSelector("#moves .best");
  assert.match(await page.textContent("#moves"), /\d\.\d%.*\d\.\d%/);
  await playToTheEnd(page);
  const won = (await page.textContent("#status")) === "Red (Person) wins!";
  assert.deepEqual(await page.locator("#tally td").allTextContents(), ["Expert", "2", `${+won}`, `${+!won}`, "1"]);

  const [download] = await Promise.all([page.waitForEvent("download"), page.click("#download")]);
  const file = await download.path();
  assert.equal(JSON.parse(readFileSync(file, "utf8")).finishing_order[0], won ? 0 : 1);
  assert.ok(JSON.parse(ludo(["analyse", file, "--json"])).sides[0].choices > 10);
  await page.setInputFiles("#file", file);
  await page.click("#later");
  assert.equal(await page.textContent("#moment-text"), `1 of ${(await saved(page)).game.moves.length} rolls`);
  assert.match(await page.textContent("#log"), /rolled \d and could not move: entering takes a six|enters/);
});

boardTest("by keyboard, undo brings the same roll and a reload the same game", async (page) => {
  await newGame(page, { players: "3", preset: "stars", seat1: "easy" });
  assert.equal(await waiting(page), "roll");
  await page.keyboard.press("f");
  await waiting(page);
  const [before, status] = [await saved(page), await page.textContent("#status")];
  const move = async () => {
    await page.keyboard.press(await page.textContent("#moves kbd"));
    await waiting(page);
    return saved(page);
  };
  const later = await move();
  assert.ok(later.game.moves.length > before.game.moves.length);
  await page.reload();
  await waiting(page);
  assert.deepEqual(await saved(page), later);
  await page.keyboard.press("u");
  await waiting(page);
  assert.deepEqual([(await saved(page)).game, await page.textContent("#status")], [before.game, status]);
  assert.deepEqual((await move()).game, later.game);
});

boardTest("a freshly trained evaluator is dropped in, plays, and its name stays text", async (page) => {
  ludo(["train", "--games", "300", "--width", "32", "--no-benchmark", "--out", join(folder, "run")]);
  const name = '<img src=x onerror="document.title=1">.safetensors';
  await page.check("#fast");
  await drop(page, name, readFileSync(join(folder, "run/evaluator.safetensors")));
  await page.waitForSelector("#setup[open]");
  await newGame(page, { pieces: "2" });
  await waiting(page);
  await page.reload();
  await playToTheEnd(page);
  assert.deepEqual(await page.locator("#sides .name").allTextContents(), ["Person", name]);
  assert.equal(await page.locator("img").count(), 0);
});

boardTest("a damaged evaluator is refused and the game goes on", async (page) => {
  const before = await saved(page);
  await drop(page, "cut.safetensors", readFileSync(join(ROOT, "checkpoints/stars-2.safetensors")).subarray(0, 9000));
  await page.waitForSelector("#notice:has-text('Cannot open cut.safetensors'):has-text('cut short')");
  assert.deepEqual(await saved(page), before);
});

boardTest("saved state of version 1 opens, and damaged state is set aside", async (page) => {
  const stored = JSON.parse(readFileSync(new URL("fixtures/storage-v1.json", import.meta.url), "utf8"));
  const reloadWith = async (entries) => {
    await page.evaluate((entries) => Object.assign(localStorage, entries), entries);
    await page.reload();
    await waiting(page);
  };
  await reloadWith(stored);
  assert.deepEqual(await saved(page), JSON.parse(stored["ludo-rl.game"]));
  assert.deepEqual(await page.locator("#tally td").allTextContents(), ["Hard", "2", "3", "4", "1"]);
  for (const damaged of ["{not json", stored["ludo-rl.game"].replace('"moves":[', '"moves":[9,')]) {
    await reloadWith({ "ludo-rl.game": damaged });
    assert.match(await page.textContent("#notice"), /saved game is damaged.*set aside/);
    assert.ok(await page.evaluate((text) => Object.values(localStorage).includes(text), damaged));
  }
});

boardTest("four computers play on for places", async (page) => {
  await page.check("#fast");
  await page.click("#new");
  await page.check("[name=play_on]");
  await newGame(page, { players: "4", pieces: "1", seat0: "beginner", seat1: "hard" });
  assert.equal(await waiting(page), "over");
  assert.deepEqual((await page.locator("#sides .chance").allTextContents()).sort(), ["1st", "2nd", "3rd", "4th"]);
});

boardTest(
  "on a phone it fits, and a tap beside a piece picks it",
  async (page) => {
    await page.check("#fast");
    await newGame(page, {});
    await waiting(page);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
    const before = (await saved(page)).game.moves.length;
    await clickPiece(page, (x, y) => page.touchscreen.tap(x + 18, y));
    await waiting(page);
    assert.ok((await saved(page)).game.moves.length > before);
  },
  { viewport: { width: 360, height: 740 }, hasTouch: true, isMobile: true, reducedMotion: "no-preference" },
);
