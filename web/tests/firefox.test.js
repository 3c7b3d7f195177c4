// The board in a second browser.

import assert from "node:assert/strict";
import { boardTests, launchFirefox, newGame, playToTheEnd, tally, waiting } from "./browser.js";
import { explainingTests } from "./explaining.js";
import { keyboardTests } from "./keyboard.js";

const boardTest = await boardTests(await launchFirefox());

boardTest("Firefox plays, hints, tallies and reviews a whole game", async (page) => {
  await page.check("#fast");
  await newGame(page, { pieces: "2", seat1: "net:skill=5" });
  await waiting(page);
  await page.click("#hint");
  await page.waitForSelector("#moves .best");
  await playToTheEnd(page);
  await page.waitForSelector("#moves .mistake");
  const won = (await page.textContent("#status")) === "Red (Person) wins!";
  assert.deepEqual(await tally(page), ["Skill 5", "2", `${+won}`, `${+!won}`, "1"]);
});

explainingTests(boardTest);
keyboardTests(boardTest);
