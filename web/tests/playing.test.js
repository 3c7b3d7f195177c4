// What a person meets while playing: undo, passes, hints, the review, places and other tabs.

import assert from "node:assert/strict";
import { Ludo } from "../dist/index.js";
import {
  boardTests,
  drop,
  isInView,
  launch,
  newGame,
  PHONE,
  playToTheEnd,
  saved,
  takeUp,
  tally,
  waiting,
} from "./browser.js";

const boardTest = await boardTests(await launch());
const engine = await Ludo.load();

/** The first game, with Beginner's moves for all, that comes to a moment which `isWanted`. */
function gameUpTo(agents, rules, isWanted) {
  for (let seed = 0; ; seed++) {
    const game = engine.game({ rules, players: agents.length, seed });
    game.agents = agents;
    while (!game.isOver) {
      if (isWanted(game)) return game.record;
      game.play(game.roll, game.moves(game.roll)[0]?.piece ?? null);
    }
  }
}

const redHas = (count) => (game) => game.position.turn === 0 && game.moves(game.roll).length === count;
const redsLastMove = (game) => game.position.turn === 0 && game.moves(game.roll).some((move) => move.game_over);
const moveCount = async (page) => (await saved(page)).game.moves.length;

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
    `at ${viewport.width}×${viewport.height} a double tap on Roll only rolls, no control moves, and four hints fit`,
    async (page) => {
      const isBusy = (game) => redHas(4)(game) && game.moves(game.roll).some((move) => move.captured.length > 0);
      const record = gameUpTo(["human", "easy"], "classic", isBusy);
      await takeUp(page, record);
      const places = () =>
        Promise.all(["#roll", "#hint", "#undo", "#fast"].map((id) => page.locator(id).boundingBox()));
      const before = await places();
      for (const _ of [1, 2]) await page.touchscreen.tap(before[0].x + 20, before[0].y + 20);
      await page.tap("#hint");
      await page.waitForSelector("#moves .best");
      assert.deepEqual([await moveCount(page), await places()], [record.moves.length, before]);
      assert.ok(await isInView(page, "#board, #moves button"));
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

boardTest("a hint gives reasons", async (page) => {
  const judge = engine.evaluator(
    await (await page.request.get(`${page.url()}board/evaluators/classic-2.safetensors`)).body(),
  );
  const escapes = (game) =>
    redHas(2)(game) && game.explain(judge, game.roll).some(({ tags }) => tags.includes("escapes"));
  await takeUp(page, gameUpTo(["human", "easy"], "classic", escapes), { rolled: true });
  await page.click("#hint");
  await page.waitForSelector("#moves .best");
  assert.match(await page.textContent("#moves"), /escapes.*risk \d+% → \d+%/);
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
    assert.match(await page.textContent("#notes"), /^1st: \w+ .*, 2nd: .*, 3rd: Red \(Person\), 4th: /);
    assert.ok(await isInView(page, "#notes li"));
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
    assert.ok(await isInView(page, "#moves .mistake, #notes li"));
    assert.match(await page.textContent("#review"), /Red \(Person\)\d+%\d+ of \d+[+−]\d/);
    const [, number, played, best] = (await page.textContent("#moves .mistake")).match(
      /roll (\d+)−[\d.]+piece (\d), not (\d)/,
    );
    await page.tap("#moves .mistake");
    await page.waitForSelector("#moves .best");
    assert.match(await page.textContent("#moment-text"), new RegExp(`^${number - 1} of`));
    assert.equal(await page.textContent("#moves .best kbd"), best);
    assert.equal(await page.textContent("#moves button:has-text('played') kbd"), played);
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
  await page.click("#leave-replay");
  assert.ok(await page.isHidden("#notice"));
});

boardTest("the dialog explains rules, forgets a seed, names a bad one, and warns of a game under way", async (page) => {
  await page.check("#fast");
  await newGame(page, { pieces: "2" }, 77);
  await waiting(page);
  await page.click("#new");
  assert.deepEqual([await page.inputValue("[name=seed]"), await page.isVisible("#setup-warning")], ["", false]);
  await page.selectOption("[name=blocks]", "rebound");
  assert.match(await page.textContent("#meaning-blocks"), /back to your yard/);
  await page.fill("[name=seed]", "-3");
  await page.click("summary");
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
