// Everyone can play: by keyboard, by ear, on a small phone held either way, and with large text.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import {
  axeFindings,
  boardTests,
  drop,
  gameUpTo,
  isInView,
  launch,
  overflows,
  PHONE,
  pause,
  redsLastMove,
  takeUp,
  waiting,
} from "./browser.js";
import { ROOT } from "./helpers.js";
import { keyboardTests } from "./keyboard.js";

const boardTest = await boardTests(await launch());
const SIDEWAYS = { ...PHONE, viewport: { width: 667, height: 375 } };

keyboardTests(boardTest);

/** Sets the browser's own text size, which the page's em and rem follow. */
async function enlargeText(page) {
  const browser = await page.context().newCDPSession(page);
  await browser.send("Page.setFontSizes", { fontSizes: { standard: 32 } });
}

async function assertUsable(page, what) {
  await page.evaluate(() => {
    for (const details of document.querySelectorAll("details")) details.open = true;
  });
  assert.deepEqual([await axeFindings(page), await overflows(page)], [[], []], what);
}

for (const [name, options, prepare] of [
  ["at a desk", {}],
  ["on a phone", PHONE],
  ["on a phone held sideways", SIDEWAYS],
  ["on a phone with text of twice the size", PHONE, enlargeText],
]) {
  boardTest(
    `${name} axe-core finds nothing, and no text is cut`,
    async (page) => {
      await prepare?.(page);
      await drop(
        page,
        `${"Long".repeat(22)}.safetensors`,
        readFileSync(join(ROOT, "checkpoints/classic-2.safetensors")),
      );
      await page.waitForSelector("#setup[open]");
      await page.check("[name=teams]");
      await assertUsable(page, "the form");
      const file = await page.inputValue("[name=seat1]");
      await takeUp(page, gameUpTo(["human", file], "classic", redsLastMove), { rolled: true });
      await page.click("#hint");
      await page.waitForSelector("#moves .best");
      await assertUsable(page, "a hint");
      await page.keyboard.press(await page.textContent("#moves kbd"));
      await page.waitForSelector("#moves .mistake");
      await assertUsable(page, "the end");
      await page.click("#moves .mistake");
      await page.waitForSelector("#moves .best");
      await assertUsable(page, "a review");
    },
    options,
  );
}

boardTest("both checks find a fault that is put there", async (page) => {
  await page.evaluate(() => {
    document.querySelector("#hint").textContent = "";
    Object.assign(document.querySelector("#status").style, { whiteSpace: "nowrap", overflow: "hidden", width: "2em" });
  });
  assert.deepEqual([await axeFindings(page), await overflows(page)], [["button-name: #hint"], ["status"]]);
});

for (const [name, options] of Object.entries({ upright: PHONE, sideways: SIDEWAYS })) {
  boardTest(
    `on a phone held ${name} the board, Roll, the moves and a capture are in view, and the numbers can be read`,
    async (page) => {
      const wasCaptured = ({ positions, position }) =>
        positions.at(-2)?.pieces[0].some((step, piece) => step >= 0 && position.pieces[0][piece] < 0);
      const isWanted = (game) => game.position.turn === 0 && game.moves(game.roll).length > 1 && wasCaptured(game);
      for (const players of [2, 6]) {
        await takeUp(page, gameUpTo(["human", ...Array(players - 1).fill("easy")], "casual", isWanted));
        assert.match(await page.textContent("#notes li"), /captures (a|\d) red piece/);
        assert.ok(await isInView(page, "#board, #roll, #notes li:first-child"));
        await pause(page);
        await page.tap("#roll");
        assert.equal(await waiting(page), "piece");
        assert.ok(await isInView(page, "#board, #moves button"));
        const pixels = (number) => parseFloat(getComputedStyle(number).fontSize) * number.getScreenCTM().a;
        assert.ok((await page.locator("#board .movable .number").first().evaluate(pixels)) >= 12);
      }
    },
    options,
  );
}
