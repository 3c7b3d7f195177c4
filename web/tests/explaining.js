// The board explains the game. Chromium and Firefox both run these.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import {
  drop,
  engine,
  gameUpTo,
  middleOf,
  moveCount,
  pause,
  redHas,
  redsLastMove,
  saved,
  takeUp,
  waiting,
} from "./browser.js";
import { ROOT } from "./helpers.js";

const PAIR = ["human", "easy"];
const FOUR = ["human", "easy", "easy", "easy"];
const own = (game) => game.position.pieces[0];
const redCan = (isWanted) => (game) =>
  game.position.turn === 0 && game.moves(game.roll).some((move) => isWanted(move, game));

/** The middle of an element, in the board's cells. */
async function cellOf(page, selector) {
  const toCell = ({ x, y }) => {
    const point = new DOMPoint(x, y).matrixTransform(document.querySelector("#board").getScreenCTM().inverse());
    return [Math.floor(point.y), Math.floor(point.x)];
  };
  return page.evaluate(toCell, await middleOf(page, selector));
}

async function clickOn(page, selector) {
  const { x, y } = await middleOf(page, selector);
  await pause(page);
  await page.mouse.click(x, y);
}

export function explainingTests(boardTest) {
  boardTest("each preset is named and summed up, with a legend for just the signs on its board", async (page) => {
    const { presets, preset_meanings } = engine.ruleChoices();
    for (const [index, preset] of presets.entries()) {
      await page.click("#new");
      await page.selectOption("[name=preset]", preset);
      await page.selectOption("[name=seat1]", "human");
      assert.equal(await page.textContent("#rules-meaning"), preset_meanings[index]);
      await page.click("#start");
      await page.waitForSelector(`#rules-name:has-text("${preset.slice(0, 4)}")`, { state: "attached" });
      assert.equal(await page.textContent("#rules p"), preset_meanings[index]);
      for (const sign of [".safe", ".star", ".globe"]) {
        const [drawn, explained] = await Promise.all(
          ["#board", "#rules"].map((place) => page.locator(`${place} ${sign}`).count()),
        );
        assert.equal(drawn > 0, explained > 0, `${preset} ${sign}`);
      }
    }
    assert.match(await page.textContent("#rules dl"), /A five brings a piece/);
  });

  boardTest("jumps, bounces, tries, duties, a sprint's end and a partner's pieces are told", async (page) => {
    const gain = (move, game) => move.position.pieces[0][move.piece] - own(game)[move.piece];
    const jumps = redCan((move, game) => gain(move, game) > 6);
    const bounces = redCan((move, game) => own(game)[move.piece] + game.roll > 56);
    const mustEnter = (game) =>
      game.roll === 6 &&
      redCan((move) => own(game)[move.piece] < 0)(game) &&
      own(game).some((step) => step > 0 && step < 30);
    const forPartner = (game) => redCan(() => true)(game) && own(game)[0] === 56;
    const triesAgain = (game) => game.position.turn === 0 && game.position.tries === 1;
    for (const [agents, rules, isWanted, rolled, place, words] of [
      [PAIR, "danish", jumps, true, "#moves", /Moves \d squares? and jumps from the star to the next one/],
      [PAIR, "danish", bounces, true, "#moves", /bounces back from home by \d/],
      [PAIR, "german", mustEnter, true, "#why", /^No other piece can move: a piece must enter if it can/],
      [PAIR, "german", triesAgain, false, "#notes", /gets three tries, and two are left/],
      [FOUR, { teams: true, pieces: 1 }, forPartner, true, "#why", /now moves the pieces of its partner, white/],
    ]) {
      await takeUp(page, gameUpTo(agents, rules, isWanted), { rolled, fast: false });
      assert.match(await page.textContent(place), words);
    }
    await takeUp(page, gameUpTo(PAIR, "sprint", redsLastMove), { rolled: true });
    await page.click("#moves button:has-text('reaches home')");
    await page.waitForSelector("#notes:has-text('ask for only 1 piece home')");
  });

  boardTest("a move's landing is drawn and can be tapped, and then its way and its victim are marked", async (page) => {
    const record = gameUpTo(
      ["human", "human"],
      "classic",
      redCan((move, game) => move.captured.length > 0 && own(game)[move.piece] > 0),
    );
    const game = engine.readGame(record);
    const { piece, position, captured } = game.moves(game.roll).find((move) => move.captured.length > 0);
    const layout = engine.layout();
    await takeUp(page, record, { rolled: true });
    const frame = `.landing[data-move="${piece}"] .target`;
    assert.deepEqual(await cellOf(page, frame), layout.paths[0][position.pieces[0][piece]]);
    await clickOn(page, frame);
    await page.waitForSelector("#notes:has-text('captures a white piece')");
    assert.equal((await saved(page)).game.moves.at(-1), piece);
    assert.deepEqual(await cellOf(page, "#board .loss"), layout.yards[2][captured[0].piece]);
    assert.ok((await page.locator("#board .way.made.red").count()) > 0);
  });

  boardTest(
    "a tap on the die or on a piece that cannot move plays no neighbour, and the piece says why",
    async (page) => {
      const isBesideAStuckOne = (game) => redHas(1)(game) && own(game)[0] === 0 && own(game)[1] === -1 && game.roll < 6;
      const entersBesideTheDie = (game) => redHas(4)(game) && game.roll === 6;
      for (const [isWanted, target] of [
        [entersBesideTheDie, "#die"],
        [isBesideAStuckOne, '.piece[data-seat="0"][data-piece="3"] .body'],
      ]) {
        const record = gameUpTo(PAIR, "classic", isWanted);
        await takeUp(page, record, { rolled: true });
        await clickOn(page, target);
        assert.deepEqual([await waiting(page), await moveCount(page)], ["piece", record.moves.length]);
      }
      assert.equal(await page.textContent("#why"), "Piece 4 cannot move: entering takes a six.");
    },
  );

  boardTest("a hint says why each move is better or worse, and marks the risk to a piece left behind", async (page) => {
    const judge = engine.evaluator(readFileSync(join(ROOT, "checkpoints/classic-2.safetensors")));
    const leavesOne = ({ lost, piece, reasons: [first] }) =>
      lost > 0.02 && first?.kind === "danger" && first.piece !== piece && first.value > 0.1;
    const isWanted = (game) => game.position.turn === 0 && game.explain(judge, game.roll).some(leavesOne);
    await takeUp(page, gameUpTo(PAIR, "classic", isWanted), { rolled: true });
    await page.click("#hint");
    await page.waitForSelector("#moves .best");
    assert.match(await page.textContent("#moves .best"), /Best, .* ahead of piece \d\. It /);
    assert.match(
      await page.textContent("#moves"),
      /points worse\. It leaves piece \d behind with a chance of \d+% of being captured/,
    );
    assert.equal(await page.textContent("#board .landing.best"), await page.textContent("#moves .best kbd"));
    assert.ok((await page.locator("#board .risk").count()) > 0);
  });

  boardTest("a dot on the chart opens its mistake, and M goes on to the next", async (page) => {
    await takeUp(page, gameUpTo(PAIR, "classic", redsLastMove), { rolled: true });
    await page.click("#moves button");
    await page.waitForSelector("#moves .mistake");
    await page.waitForSelector("#chart .dot", { state: "attached" });
    const [, worst] = (await page.textContent("#moves .mistake")).match(/Roll (\d+)/);
    await page.locator("#chart").scrollIntoViewIfNeeded();
    await clickOn(page, "#chart .dot");
    await page.waitForSelector("#moves .played:not(.best):has-text('points worse')");
    assert.match(await page.textContent("#moment-text"), new RegExp(`^Roll ${worst} of`));
    await page.keyboard.press("m");
    await page.waitForSelector("#moves .played:not(.best):has-text('points worse')");
    assert.doesNotMatch(await page.textContent("#moment-text"), new RegExp(`^Roll ${worst} of`));
  });

  boardTest("teams outlast a change of preset, and a clash is told in the form's own words", async (page) => {
    await page.click("#new");
    await page.check("[name=teams]");
    await page.selectOption("[name=preset]", "german");
    assert.deepEqual([await page.isChecked("[name=teams]"), await page.inputValue("[name=players]")], [true, "4"]);
    assert.match(await page.textContent("#seats"), /Red, in a team with white/);
    await page.click("#options summary");
    await page.check("[name=bounce]");
    assert.equal(
      await page.textContent("#setup-error"),
      "“Board: German” does not go with “Bounce from home”: that board has four goal squares and no home. Change one of the two.",
    );
    assert.ok(await page.isDisabled("#start"));
    await page.uncheck("[name=bounce]");
    await page.selectOption("[name=players]", "3");
    assert.match(await page.textContent("#setup-error"), /^“Teams” does not go with 3 players/);
    await page.evaluate(() => document.activeElement.blur());
    await page.keyboard.press("f");
    assert.ok(!(await page.isChecked("#fast")), "no shortcut acts behind the form");
  });

  boardTest("a rules file as Notepad saves it sets up six seats, and its safe squares can be changed", async (page) => {
    const text = "\ufeff# Ours\r\nSafe_Squares = [0, 5]\r\narm_length = 4\r\nmust_capture = True\r\n";
    await drop(page, "ours.txt", Buffer.from(text, "utf16le"));
    await page.waitForSelector("#setup-error:has-text('has not learnt this board')");
    await page.selectOption("[name=seat1]", "easy");
    await page.selectOption("[name=players]", "6");
    await page.click("#options summary");
    await page.check("#safe-list [value='2']");
    await page.setInputFiles("#rules-file", {
      name: "typo.toml",
      mimeType: "text/plain",
      buffer: Buffer.from("bonce = true"),
    });
    await page.waitForSelector("#setup-error:has-text('typo.toml'):has-text('bounce')");
    await page.click("#start");
    await page.waitForSelector("#rules:has-text('House rules')");
    const { rules, agents } = (await saved(page)).game;
    assert.deepEqual(
      [rules.safe_squares, rules.arm_length, rules.must_capture, agents.length],
      [[0, 2, 5], 4, true, 6],
    );
  });
}
