// An online table in a second browser.

import assert from "node:assert/strict";
import { test } from "node:test";
import { launchFirefox } from "./browser.js";
import { onlineSite, playUntil, rolls, untilAsked } from "./online.js";

const { server, twoPlayers } = await onlineSite(await launchFirefox());

test("two people in Firefox play through a restart, check the dice and play again", async () => {
  const both = await twoPlayers({ pieces: "2" });
  await playUntil(both, async () => (await rolls(both[0])) > 20);
  await server.stop("SIGTERM");
  await server.start();
  await playUntil(both);
  for (const page of both) {
    await page.waitForSelector('#notes:has-text("every roll was fixed before the game")');
    await page.click("#again");
  }
  await untilAsked(both);
  assert.equal(both[0].url(), both[1].url());
});
