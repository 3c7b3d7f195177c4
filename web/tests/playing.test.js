// What a person meets while playing: undo, passes, hints, the review, places and other tabs.

import assert from "node:assert/strict";
import {
  boardTests,
  drop,
  engine,
  gameUpTo,
  isInView,
  launch,
  moveCount,
  newGame,
  PHONE,
  pause,
  playToTheEnd,
  redHas,
  redsLastMove,
  takeUp,
  tally,
  waiting,
} from "./browser.js";

const boardTest = await boardTests(await launch());

boardTest("undo takes back the last move made by hand, a forced one too", async (page) => {
  const record = gameUpTo(["human", "easy"], "classic", redHas(1));
  await takeUp(page, record, { byHand: [] });
  assert.ok(await page.isDisabled("#undo"));
  await page.click("#roll");
  await page.click("#moves button");
  await waiting(page);
  await page.check("#fast");
  await waiting(page);
  await page.click("#undo");
  assert.deepEqual([await waiting(page), await moveCount(page)], ["piece", record.moves.length]);
});

boardTest(
  "on a phone the reason for a pass stays in view until the person acts",
  async (page) => {
    const record = gameUpTo(
      ["human", "easy", "easy", "easy"],
      "classic",
      (game) => game.rolls.length > 60 && redHas(0)(game) && game.roll < 6,
    );
    await takeUp(page, record);
    await page.tap("#roll");
    await page.waitForFunction(
      (count) => JSON.parse(localStorage["ludo-rl.game"]).game.moves.length > count,
      record.moves.length,
    );
    assert.equal(await waiting(page), "roll");
    assert.match(await page.textContent("#notes"), /Red rolled \d and could not move: ./);
    assert.ok(await isInView(page, "#board, #notes li, #roll"));
    assert.equal(await page.evaluate(() => scrollY), 0);
    await page.tap("#roll");
    assert.equal(await page.textContent("#notes"), "");
  },
  PHONE,
);

for (const viewport of [PHONE.viewport, { width: 390, height: 664 }]) {
  boardTest(
    `at ${viewport.width}×${viewport.height} a double tap on Roll only rolls, no control moves, and four moves fit`,
    async (page) => {
      const isBusy = (game) => redHas(4)(game) && game.moves(game.roll).some((move) => move.captured.length > 0);
      const record = gameUpTo(["human", "easy"], "classic", isBusy);
      await takeUp(page, record);
      const places = () =>
        Promise.all(["#roll", "#hint", "#undo", "#fast"].map((id) => page.locator(id).boundingBox()));
      const before = await places();
      for (const _ of [1, 2]) await page.touchscreen.tap(before[0].x + 20, before[0].y + 20);
      assert.ok(await isInView(page, "#board, #moves button"));
      await page.tap("#hint");
      await page.waitForSelector("#moves .best");
      assert.deepEqual([await moveCount(page), await places()], [record.moves.length, before]);
    },
    { ...PHONE, viewport },
  );
}

boardTest("a double click on the board rolls, and does not pick the piece under it", async (page) => {
  const record = gameUpTo(["human", "easy"], "classic", redHas(4));
  await takeUp(page, record);
  await page.dblclick('.piece[data-seat="0"][data-piece="3"] .body', { force: true });
  assert.deepEqual([await waiting(page), await moveCount(page)], ["piece", record.moves.length]);
});

boardTest("Space rolls after a click on Undo, and presses a button that was tabbed to", async (page) => {
  const record = gameUpTo(["human", "human"], "classic", (game) => game.rolls.length > 30 && redHas(2)(game));
  await takeUp(page, record);
  await page.click("#undo");
  await page.keyboard.press(await page.textContent("#moves kbd"));
  assert.equal(await waiting(page), "roll");
  const count = await moveCount(page);
  await page.keyboard.press(" ");
  assert.ok((await moveCount(page)) >= count && (await page.textContent("#status")).includes("rolled"));
  await waiting(page);
  await page.keyboard.press("Tab");
  await page.focus("#new");
  await page.keyboard.press(" ");
  assert.ok(await page.isVisible("#setup"));
});

boardTest("a second tab takes the game over, and the game is tallied once", async (page) => {
  const record = gameUpTo(["human", "easy"], { pieces: 1 }, redsLastMove);
  await takeUp(page, record, { rolled: true });
  const second = await page.context().newPage();
  await second.goto(page.url());
  await second.click("#moves button");
  assert.equal(await waiting(second), "over");
  await page.waitForSelector("#notice:has-text('another tab')");
  await page.keyboard.press("1");
  await page.keyboard.press("f");
  assert.equal(await moveCount(page), record.moves.length + 1);
  await page.click("#remedy");
  await page.waitForSelector("#status:has-text('wins')");
  await second.waitForSelector("#notice:has-text('another tab')");
  assert.deepEqual(await tally(page), ["Easy", "2", "1", "0", "0"]);
});

boardTest("under play_on a first place is announced and tallied at once", async (page) => {
  const comesFirst = (game) =>
    game.position.turn === 0 &&
    game.position.pieces.every(([step], seat) => (seat === 0 ? step + game.roll === 56 : step < 30));
  await takeUp(page, gameUpTo(["human", "easy", "easy"], { pieces: 1, play_on: true }, comesFirst), { rolled: true });
  assert.equal(await page.textContent("#sides-title"), "Chance to win");
  await page.click("#moves button");
  await page.waitForSelector("#notes:has-text('1st: Red (Person)')");
  assert.deepEqual(await tally(page), ["Easy", "3", "1", "0", "0"]);
  assert.equal(await page.textContent("#sides-title"), "Chance to finish next");
  assert.equal(await page.getAttribute("body", "data-waiting"), "nothing");
});

boardTest(
  "on a phone the finishing order is in view, and people are told apart",
  async (page) => {
    const record = gameUpTo(["human", "human", "human", "easy"], { pieces: 1, play_on: true }, redsLastMove);
    await takeUp(page, record, { rolled: true });
    await page.tap("#moves button");
    assert.equal(await waiting(page), "over");
    assert.match(await page.textContent("#notes"), /^1st: \w+ .*, 2nd: .*, 3rd: Red \(Person\), 4th: /);
    assert.ok(await isInView(page, "#notes li:first-child"));
    assert.equal(new Set(await page.locator("#sides .who").allTextContents()).size, 4);
  },
  PHONE,
);

boardTest("a win after an undo says why the tally has a loss", async (page) => {
  await takeUp(page, gameUpTo(["human", "easy"], { pieces: 1 }, redsLastMove), { rolled: true, counted: "lost" });
  await page.click("#moves button");
  await page.waitForSelector("#notes:has-text('first result, before the undo: lost')");
});

boardTest(
  "after a game the worst move is one tap away",
  async (page) => {
    await takeUp(page, gameUpTo(["human", "easy"], "classic", redsLastMove), { rolled: true });
    await page.tap("#moves button");
    await page.waitForSelector("#moves .mistake");
    assert.ok(await isInView(page, "#moves .mistake, #notes li:first-child"));
    assert.match(await page.textContent("#review"), /Red \(Person\)\d+%\d+ of \d+[+−]\d/);
    const [, number, played, best] = (await page.textContent("#moves .mistake")).match(
      /Roll (\d+): red's \d −[\d.]+ points Piece (\d) moved, but piece (\d) was better/,
    );
    await pause(page);
    await page.tap("#moves .mistake");
    await page.waitForSelector("#moves .best");
    assert.match(await page.textContent("#moment-text"), new RegExp(`^Roll ${number} of`));
    assert.equal(await page.textContent("#moves .best kbd"), best);
    assert.equal(await page.textContent("#moves button:has-text('played') kbd"), played);
    assert.deepEqual(
      await page
        .locator("#board .landing:is(.played, .best) text")
        .allTextContents()
        .then((all) => all.sort()),
      [played, best].sort(),
    );
    await page.tap("#leave-replay");
    assert.equal(await waiting(page), "over");
  },
  PHONE,
);

boardTest("any game of a file replays, one without a seed too, and no later roll is shown", async (page) => {
  const unfinished = engine.writeRecord(gameUpTo(["a", "b"], "classic", (game) => game.rolls.length === 5));
  const own = engine.game({ players: 3, starter: 2 });
  own.play(6, 1);
  await drop(page, "games.jsonl", `${unfinished}\r\n\r\n${engine.writeRecord(own.record)}\r\n{"cut`);
  await page.fill("#moment", "5");
  assert.match(await page.textContent("#status"), /to roll$/);
  assert.equal(await page.locator("#die circle").count(), 0);
  await page.fill("#game-number", "2");
  await page.keyboard.press("Enter");
  await page.waitForSelector("#status:has-text('White rolled 6')");
  await page.fill("#game-number", "3");
  await page.keyboard.press("Enter");
  await page.waitForSelector("#notice:has-text('game 3: the line is cut off')");
  assert.equal(await page.inputValue("#game-number"), "2");
  await page.click("#leave-replay");
  assert.ok(await page.isHidden("#notice"));
});

boardTest("the dialog explains rules, forgets a seed, names a bad one, and warns of a game under way", async (page) => {
  await page.check("#fast");
  await newGame(page, { pieces: "2" }, 77);
  await waiting(page);
  await page.click("#new");
  assert.deepEqual([await page.inputValue("[name=seed]"), await page.isVisible("#setup-warning")], ["", false]);
  await page.click("#options summary");
  await page.selectOption("[name=blocks]", "rebound");
  assert.match(await page.textContent("#meaning-blocks"), /back to your yard/);
  await page.fill("[name=seed]", "-3");
  await page.click("#options summary");
  assert.ok((await page.isVisible("#setup-error:has-text('A seed is')")) && (await page.isDisabled("#start")));
  await page.click("#cancel");
  await page.click("#moves button");
  await page.click("#new");
  assert.match(await page.textContent("#setup-warning"), /under way/);
  await page.click("#cancel");
  await playToTheEnd(page);
  await page.click("#new");
  assert.equal(await page.textContent("#start"), "Start");
});
