// Playing by keyboard and by ear. Chromium and Firefox both run these.

import assert from "node:assert/strict";
import { axeFindings, gameUpTo, takeUp, waiting } from "./browser.js";

const focused = (page) => page.evaluate(() => document.activeElement.id || document.activeElement.parentElement?.id);
const heard = (page) => page.textContent("#speech");

export function keyboardTests(boardTest) {
  boardTest("with Enter alone the focus goes from Roll to a move and back, and each roll is read out", async (page) => {
    const captures = (game) => game.position.turn === 0 && game.moves(game.roll)[0]?.captured.length > 0;
    await takeUp(page, gameUpTo(["human", "human"], "classic", captures));
    await page.focus("#roll");
    await page.keyboard.press("Enter");
    assert.deepEqual([await waiting(page), await focused(page)], ["piece", "moves"]);
    assert.match(await page.textContent(":focus"), /^Piece \d, .*(from home|in the yard): .* captures a white piece$/);
    assert.deepEqual(await axeFindings(page), []);
    await page.keyboard.press("Enter");
    assert.deepEqual([await waiting(page), await focused(page)], ["roll", "roll"]);
    assert.match(await heard(page), /pick a piece.*Red rolled \d: piece \d .* captures a white piece.*to roll$/);
    await page.keyboard.press("p");
    assert.match(await heard(page), /Red: piece.* from home.*White: piece.* in the yard/);
    for (let presses = 0; presses < 6; presses++) {
      await page.keyboard.press("Enter");
      await waiting(page);
      assert.ok(["roll", "moves"].includes(await focused(page)));
    }
  });
}
