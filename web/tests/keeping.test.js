// Nothing is lost or miscounted: two tabs, double taps, reloads, full storage, and files as people bring them.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import {
  boardTests,
  drop,
  engine,
  gameUpTo,
  launch,
  moveCount,
  newGame,
  PHONE,
  redHas,
  redsLastMove,
  saved,
  takeUp,
  tally,
  waiting,
} from "./browser.js";
import { ROOT, shipped } from "./helpers.js";

const boardTest = await boardTests(await launch());
const asFile = ([name, bytes]) => ({ name, mimeType: "application/octet-stream", buffer: Buffer.from(bytes) });
const dropAll = (page, files) => page.setInputFiles("#file", Object.entries(files).map(asFile));
const shelf = (page) =>
  page.locator("#evaluators input").evaluateAll((inputs) => inputs.map(({ value }) => value).sort());
const line = (rolls) => engine.writeRecord(gameUpTo(["a", "b"], "classic", (game) => game.rolls.length === rolls));

async function secondTab(page) {
  const second = await page.context().newPage();
  await second.goto(page.url());
  await waiting(second);
  return second;
}

boardTest("an evaluator that cannot play the chosen game keeps its seat, and says so", async (page) => {
  await drop(page, "four.safetensors", shipped("classic-4"));
  await page.waitForSelector("#setup[open]");
  await page.selectOption("[name=players]", "2");
  assert.match(await page.textContent("#setup-error"), /four.safetensors plays only games of 4/);
  await page.selectOption("[name=players]", "4");
  await page.selectOption("[name=preset]", "parchis");
  assert.match(await page.textContent("#setup-error"), /four.safetensors has not learnt this board/);
  assert.ok(await page.isDisabled("#start"));
});

boardTest(
  "two dropped evaluators both arrive, and a double tap on Remove takes one, which Undo brings back",
  async (page) => {
    await dropAll(page, { one: shipped("classic-2"), two: shipped("stars-2") });
    await page.click("#cancel");
    const remove = page.locator("#evaluators button").first();
    await remove.scrollIntoViewIfNeeded();
    const { x, y } = await remove.boundingBox();
    for (const _ of [1, 2]) await page.touchscreen.tap(x + 10, y + 10);
    await page.waitForSelector("#notice:has-text('was removed')");
    assert.equal((await shelf(page)).length, 1);
    await page.click("#remedy:has-text('Undo')");
    await page.waitForFunction(() => document.querySelectorAll("#evaluators li").length === 2);
    await page.reload();
    await waiting(page);
    assert.deepEqual(await shelf(page), ["one", "two"]);
  },
  PHONE,
);

/** Keeps the store of evaluator files busy, as a slow disk would, until `isShelfFree` is set. Runs in the page. */
function holdShelf() {
  return new Promise((resolve) => {
    indexedDB.open("ludo-rl").onsuccess = ({ target }) => {
      const shelf = target.result.transaction("evaluators", "readwrite").objectStore("evaluators");
      const hold = () => {
        if (!globalThis.isShelfFree) shelf.count().onsuccess = hold;
      };
      hold();
      resolve();
    };
  });
}

boardTest("a file is shown as removed only once a reload would not bring it back", async (page) => {
  await drop(page, "mine.safetensors", shipped("v1/classic-2"));
  await page.click("#cancel");
  await page.evaluate(holdShelf);
  await page.dblclick("#evaluators button");
  assert.deepEqual(await shelf(page), ["mine.safetensors"]);

  await page.evaluate(() => {
    globalThis.isShelfFree = true;
  });
  await page.waitForSelector("#notice:has-text('was removed')");
  await page.reload();
  await waiting(page);
  assert.deepEqual(await shelf(page), []);
});

boardTest("an older tab neither removes the new game's evaluator nor downloads its own stale game", async (page) => {
  await drop(page, "mine", shipped("classic-2"));
  await page.click("#cancel");
  const second = await secondTab(page);
  await second.click("#new");
  await second.selectOption("[name=seat1]", { label: "mine" });
  await newGame(second, {}, 4242);
  await page.waitForSelector("#notice:has-text('another tab')");
  const [download] = await Promise.all([page.waitForEvent("download"), page.click("#download")]);
  const { seed, agents } = JSON.parse(readFileSync(await download.path(), "utf8"));
  assert.deepEqual([seed, agents], [4242, ["human", "mine"]]);
  await page.click("#evaluators button");
  await page.waitForSelector("#notice:has-text('has a seat')");
  assert.ok(await page.isVisible("#remedy:has-text('Play here')"));
});

boardTest(
  "a game against an evaluator that the browser would not keep waits for its file",
  async (page) => {
    await waiting(page);
    await drop(page, "mine", shipped("classic-2"));
    await page.waitForSelector("#notice:has-text('will not keep mine')", { state: "attached" });
    const key = await page.inputValue("[name=seat1]");
    const mustChoose = (game) => game.position.turn === 1 && game.moves(game.roll).length > 1;
    const record = gameUpTo(["human", key], "classic", mustChoose);
    assert.equal(await takeUp(page, record, { names: { [key]: "mine" } }), "stuck");
    assert.match(await page.textContent("#notice"), /needs the evaluator mine/);
    await drop(page, "mine", shipped("classic-2"));
    await page.waitForSelector('body[data-waiting="roll"]');
    assert.deepEqual([(await moveCount(page)) > record.moves.length, await page.isVisible("#setup")], [true, false]);
  },
  {
    before: (context) =>
      context.addInitScript(() => {
        IDBObjectStore.prototype.put = () => {
          throw new DOMException("full", "QuotaExceededError");
        };
      }),
  },
);

boardTest("a result that full storage kept out of the tally is counted once there is room", async (page) => {
  await takeUp(page, gameUpTo(["human", "easy"], { pieces: 1 }, redsLastMove), { rolled: true });
  await page.evaluate(() => {
    for (let size = 1 << 22; size >= 1; size >>= 1) {
      try {
        localStorage.filler = (localStorage.filler ?? "") + "x".repeat(size);
      } catch {}
    }
    // Room for one more move, but not for a tally.
    localStorage.filler = localStorage.filler.slice(40);
  });
  await page.click("#moves button");
  await page.waitForSelector("#notice:has-text('will not keep')");
  assert.deepEqual(await tally(page), []);
  await page.evaluate(() => localStorage.removeItem("filler"));
  for (const _ of [1, 2]) {
    await page.reload();
    assert.deepEqual([await waiting(page), await tally(page)], ["over", ["Easy", "2", "1", "0", "0"]]);
  }
});

boardTest("a team game has its own line in the tally, where the partner is no opponent", async (page) => {
  for (const teams of [false, true]) {
    const record = gameUpTo(["human", "hard", teams ? "easy" : "hard", "hard"], { pieces: 1, teams }, redsLastMove);
    await takeUp(page, record, { rolled: true, id: String(teams) });
    await page.click("#moves button");
    await waiting(page);
  }
  assert.deepEqual(await tally(page), [
    "Hard, with Easy as your partner",
    "4",
    "1",
    "0",
    "0",
    "Hard",
    "4",
    "1",
    "0",
    "0",
  ]);
});

boardTest("a replay outlasts a reload, Back and Forward, and a hint asked again after it counts once", async (page) => {
  await takeUp(page, gameUpTo(["human", "easy"], "classic", redHas(4)), { rolled: true });
  const askHint = async () => {
    await page.click("#hint");
    await page.waitForSelector("#moves .best");
  };
  await askHint();
  await drop(page, "games.jsonl", `${line(5)}\n${line(9)}`);
  await page.fill("#game-number", "2");
  await page.keyboard.press("Enter");
  await page.fill("#moment", "3");
  const isThere = () => page.waitForSelector("#moment-text:has-text('Roll 4 of 9')");
  await page.reload();
  await isThere();
  assert.deepEqual([await page.inputValue("#game-number"), await page.textContent("#game-count")], ["2", "of 2"]);
  await page.goBack();
  await askHint();
  assert.equal((await saved(page)).hints, 1);
  await page.goForward();
  await isThere();
});

boardTest("files are read as people bring them, and one of no known kind is called that", async (page) => {
  const indented = (rolls) => JSON.stringify(JSON.parse(line(rolls)), null, 2);
  for (const [name, bytes, words] of [
    ["empty.jsonl", "", "it is empty"],
    ["board.png", readFileSync(join(ROOT, "docs/board.png")), "it is not a record of games"],
    ["six.svg", readFileSync(join(ROOT, "docs/six.svg")), "it is not a record of games"],
  ]) {
    await drop(page, name, bytes);
    await page.waitForSelector(`#notice:has-text('Cannot open ${name}: ${words}')`);
  }
  await dropAll(page, {
    "two.json": `${indented(5)}\n${indented(6)}\n`,
    "one.json": Buffer.from(`\ufeff[${indented(7)}]`, "utf16le"),
  });
  await page.waitForSelector("#game-count:has-text('of 3')");
  assert.ok(await page.isHidden("#notice"), "the old error is gone");
});

boardTest("in Fast mode a pass goes from view with the person's next roll", async (page) => {
  const hasJustPassed = (game) => redHas(4)(game) && game.pieces.at(-2) === null && game.positions.at(-3).turn === 0;
  await takeUp(page, gameUpTo(["human", "easy"], "classic", hasJustPassed));
  assert.match(await page.textContent("#notes"), /could not move/);
  await takeUp(page, (await saved(page)).game, { fast: true });
  assert.equal(await page.textContent("#notes"), "");
});

boardTest(
  "a game that another tab took during a replay is still drawn, and a file's error shows over the form",
  async (page) => {
    await takeUp(page, gameUpTo(["human", "easy", "easy"], "danish", redHas(4)));
    await drop(page, "games.jsonl", line(9));
    await page.waitForSelector("#moment-text:has-text('of 9')");
    await secondTab(page);
    await page.click("#leave-replay");
    await page.waitForSelector("#remedy:focus:has-text('Play here')");
    assert.equal(await page.locator("#sides li").count(), 3);
    await page.click("#remedy");
    await page.click("#new");
    await drop(page, "ours.toml", "peices = 3");
    await page.waitForSelector("#setup #notice:has-text('peices')");
    await page.click("#dismiss");
  },
);
