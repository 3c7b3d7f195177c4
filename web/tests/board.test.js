// The board in real headless Chromium.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import {
  boardTests,
  clickPiece,
  drop,
  launch,
  newGame,
  PHONE,
  pause,
  playToTheEnd,
  reloadWith,
  saved,
  tally,
  waiting,
} from "./browser.js";
import { ludo, ROOT, scratchFolder } from "./helpers.js";

const boardTest = await boardTests(await launch());
const folder = scratchFolder();

boardTest("a whole game is tallied, downloads, is analysed and replays", async (page) => {
  await page.check("#fast");
  await newGame(page, { seat1: "expert" });
  await waiting(page);
  await page.click("#hint");
  await page.waitForSelector("#moves .best");
  assert.match(await page.textContent("#moves"), /\d\.\d%.*\d\.\d%/);
  await playToTheEnd(page);
  const won = (await page.textContent("#status")) === "Red (Person) wins!";
  assert.deepEqual(await tally(page), ["Expert", "2", `${+won}`, `${+!won}`, "1"]);

  const [download] = await Promise.all([page.waitForEvent("download"), page.click("#download")]);
  const file = await download.path();
  assert.equal(JSON.parse(readFileSync(file, "utf8")).finishing_order[0], won ? 0 : 1);
  assert.ok(JSON.parse(ludo(["analyse", file, "--json"])).sides[0].choices > 10);
  await page.setInputFiles("#file", file);
  await page.click("#later");
  assert.equal(await page.textContent("#moment-text"), `Roll 2 of ${(await saved(page)).game.moves.length}`);
  assert.match(
    await page.textContent("#log"),
    /rolled \d and could not move: entering takes a six|comes out of the yard/,
  );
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
  assert.deepEqual((await saved(page)).game, later.game);
  await page.keyboard.press("u");
  await waiting(page);
  assert.deepEqual([(await saved(page)).game, await page.textContent("#status")], [before.game, status]);
  assert.deepEqual((await move()).game, later.game);
});

boardTest("a freshly trained evaluator is dropped in, plays, and its name stays text", async (page) => {
  ludo(["train", "--games", "300", "--width", "32", "--no-benchmark", "--out", join(folder, "run")]);
  const name = '<img src=x onerror="document.title=1">.safetensors';
  await page.check("#fast");
  const dataTransfer = await page.evaluateHandle(
    ([name, encoded]) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([Uint8Array.from(atob(encoded), (letter) => letter.charCodeAt(0))], name));
      return transfer;
    },
    [name, readFileSync(join(folder, "run/evaluator.safetensors")).toString("base64")],
  );
  await page.dispatchEvent("body", "drop", { dataTransfer });
  await page.waitForSelector("#setup[open]");
  await newGame(page, { pieces: "2" });
  await waiting(page);
  await page.reload();
  await playToTheEnd(page);
  assert.deepEqual((await page.locator("#sides .name").allTextContents()).sort(), [name, "Person"]);
  assert.equal(await page.locator("img").count(), 0);
});

boardTest("the family's game of docs/own-game.md comes with its evaluator, which plays and hints", async (page) => {
  const [, rules] = readFileSync(join(ROOT, "docs/own-game.md"), "utf8").match(/```toml\n(.*?)```/s);
  const [file, run] = [join(folder, "family.toml"), join(folder, "family")];
  writeFileSync(file, rules);
  ludo(["train", "--rules", file, "--players", "5", "--games", "20", "--width", "8", "--no-benchmark", "--out", run]);
  await page.check("#fast");
  await drop(page, "family.safetensors", readFileSync(join(run, "evaluator.safetensors")));
  await page.waitForSelector("#setup[open]");
  await newGame(page, {});
  await waiting(page);
  await page.click("#hint");
  await page.waitForSelector("#moves .best");
  await page.reload();
  await playToTheEnd(page);
  const { game } = await saved(page);
  assert.deepEqual([game.agents.length, game.rules.safe_squares, game.rules.arm_length], [5, [0, 5], 4]);
});

boardTest("six play Parchís with its bonuses, and the record replays in the command", async (page) => {
  await page.check("#fast");
  const computers = Object.fromEntries([1, 2, 3, 4, 5].map((seat) => [`seat${seat}`, "medium"]));
  await newGame(page, { players: "6", preset: "parchis", pieces: "1", ...computers });
  await playToTheEnd(page);
  assert.deepEqual([await page.textContent("#sides-title"), await page.isVisible("#notice")], ["Players", false]);
  const [download] = await Promise.all([page.waitForEvent("download"), page.click("#download")]);
  const file = await download.path();
  const { rolls } = JSON.parse(readFileSync(file, "utf8"));
  assert.ok(rolls.includes(20));
  assert.match(ludo(["replay", file]), /bonus/);
});

boardTest("a damaged evaluator is refused and the game goes on", async (page) => {
  const before = await saved(page);
  await drop(page, "cut.safetensors", readFileSync(join(ROOT, "checkpoints/stars-2.safetensors")).subarray(0, 9000));
  await page.waitForSelector("#notice:has-text('Cannot open cut.safetensors'):has-text('cut short')");
  assert.deepEqual(await saved(page), before);
});

boardTest("saved state of version 1 opens, and damaged state is set aside", async (page) => {
  const stored = JSON.parse(readFileSync(new URL("fixtures/storage-v1.json", import.meta.url), "utf8"));
  await reloadWith(page, stored);
  const { game, hints, fast } = await saved(page);
  assert.deepEqual([game, hints, fast], [JSON.parse(stored["ludo-rl.game"]).game, 1, true]);
  assert.ok(await page.isEnabled("#undo"));
  assert.deepEqual(await tally(page), ["Hard", "2", "3", "4", "1"]);
  for (const damaged of ["{not json", stored["ludo-rl.game"].replace('"moves":[', '"moves":[9,')]) {
    await reloadWith(page, { "ludo-rl.game": damaged });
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
  assert.deepEqual(await page.locator("#sides .chance").allTextContents(), ["1st", "2nd", "3rd", "4th"]);
});

boardTest(
  "on a phone it fits, and a tap beside a piece picks it",
  async (page) => {
    await page.check("#fast");
    await newGame(page, {});
    await waiting(page);
    await pause(page);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
    const before = (await saved(page)).game.moves.length;
    await clickPiece(page, (x, y) => page.touchscreen.tap(x + 18, y));
    await waiting(page);
    assert.ok((await saved(page)).game.moves.length > before);
  },
  { ...PHONE, reducedMotion: "no-preference" },
);

boardTest("saved state of version 2 opens", async (page) => {
  const stored = JSON.parse(readFileSync(new URL("fixtures/storage-v2.json", import.meta.url), "utf8"));
  await reloadWith(page, stored);
  const added = { format_version: 3, hinted: [], names: {}, tab: "" };
  assert.deepEqual({ ...(await saved(page)), tab: "" }, { ...JSON.parse(stored["ludo-rl.game"]), ...added });
  assert.deepEqual(await tally(page), ["Skill 4 + mine", "3", "1", "2", "0"]);
});

boardTest("saved state of version 3 opens", async (page) => {
  const stored = JSON.parse(readFileSync(new URL("fixtures/storage-v3.json", import.meta.url), "utf8"));
  await reloadWith(page, stored);
  assert.deepEqual({ ...(await saved(page)), tab: "" }, { ...JSON.parse(stored["ludo-rl.game"]), tab: "" });
  assert.deepEqual(await tally(page), ["Hard, with Easy as your partner", "4", "1", "2", "0"]);
});

for (const [name, choices] of Object.entries({
  "the German game, side by side": { preset: "german", pieces: "2", adjacent: true },
  "the Danish game": { preset: "danish", pieces: "2" },
  "a sprint in teams": { preset: "sprint", teams: true },
})) {
  boardTest(`it plays ${name}, and the native engine accepts the record`, async (page) => {
    await page.check("#fast");
    await newGame(page, { ...choices, seat1: "net:skill=3" });
    await playToTheEnd(page);
    const [download] = await Promise.all([page.waitForEvent("download"), page.click("#download")]);
    const { finishing_order, rules, agents } = JSON.parse(ludo(["replay", await download.path(), "--json"]));
    assert.equal(finishing_order.length, choices.teams ? 2 : 1);
    assert.deepEqual([rules.board, agents[1]], [choices.teams ? undefined : choices.preset, "net:skill=3"]);
    assert.match(await page.textContent("#status"), choices.teams ? /and \w+ win!/ : /wins!/);
  });
}
