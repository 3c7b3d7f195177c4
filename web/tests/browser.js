// Real headless browsers, and what a person does on the board.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { after, test } from "node:test";
import axe from "axe-core";
import { chromium, firefox } from "playwright-core";
import { DOUBLE_TAP_MILLISECONDS } from "../dist/board/taps.js";
import { Ludo } from "../dist/index.js";
import { serve } from "../tools/serve.js";

export const PHONE = { viewport: { width: 360, height: 640 }, hasTouch: true, isMobile: true };

function onPath(names) {
  return process.env.PATH.split(delimiter)
    .flatMap((folder) => names.map((name) => join(folder, name)))
    .find(existsSync);
}

/** The Chromium on the PATH, or the one that CHROMIUM names. */
export function launch() {
  const executablePath = process.env.CHROMIUM ?? onPath(["chromium", "chromium-browser", "google-chrome"]);
  // Under this name a page on this machine is as insecure as one on a home network.
  const homeNetwork = "--host-resolver-rules=MAP mypc.local 127.0.0.1";
  return chromium.launch({ executablePath, args: ["--disable-quic", "--no-proxy-server", homeNetwork] });
}

/**
 * The stock Firefox on the PATH, driven through WebDriver BiDi. This holds Playwright at 1.64: later versions always send
 * `emulation.setMediaFeaturesOverride`, which Firefox ESR 153 does not know.
 */
export function launchFirefox() {
  return firefox.launch({ channel: "moz-firefox", executablePath: onPath(["firefox", "firefox-esr"]) });
}

/**
 * Serves the board, and returns `boardTest(name, steps, options)`. That runs `steps` on a page with fresh storage, which
 * must raise no error and make no outside request. `options.before` gets the context before the page is loaded.
 */
export async function boardTests(browser) {
  const server = await serve(0);
  const address = `http://127.0.0.1:${server.address().port}/`;
  after(async () => {
    await browser.close();
    server.close();
  });
  return (name, steps, { before, ...options } = {}) =>
    test(name, async () => {
      const context = await browser.newContext({ reducedMotion: "reduce", ...options });
      const faults = [];
      context.setDefaultTimeout(60_000);
      context.on("weberror", (fault) => faults.push(fault.error().message));
      context.on(
        "request",
        (request) =>
          /^(blob|data):/.test(request.url()) || request.url().startsWith(address) || faults.push(request.url()),
      );
      await before?.(context);
      const page = await context.newPage();
      await page.goto(address);
      if (!before) await waiting(page);
      await steps(page);
      assert.deepEqual(faults, []);
      await context.close();
    });
}

/** Waits until a tap on the same spot is no longer the second of a double tap. */
export const pause = (page) => page.waitForTimeout(DOUBLE_TAP_MILLISECONDS);

export async function waiting(page) {
  const body = await page.waitForSelector('body[data-waiting]:not([data-waiting="nothing"])');
  return body.getAttribute("data-waiting");
}

export async function newGame(page, choices, seed = 3) {
  if (!(await page.isVisible("#setup"))) await page.click("#new");
  await page.locator("#options").evaluate((details) => details.setAttribute("open", ""));
  for (const [name, value] of Object.entries(choices)) {
    if (value === true) await page.check(`[name=${name}]`);
    else await page.selectOption(`[name=${name}]`, value);
  }
  await page.fill("[name=seed]", String(seed));
  await page.click("#start");
}

export async function clickPiece(page, act = (x, y) => page.mouse.click(x, y)) {
  const piece = ".piece.movable .body";
  await page.locator(piece).first().scrollIntoViewIfNeeded();
  const { x, y } = await middleOf(page, piece);
  await act(x, y);
}

/** In fast mode. It uses the keys, since a quick second click on one spot counts as a double tap. */
export async function playToTheEnd(page) {
  await page.evaluate(() => document.activeElement.blur());
  while ((await waiting(page)) !== "over") await page.keyboard.press(await page.textContent("#moves kbd"));
}

export function saved(page) {
  return page.evaluate(() => JSON.parse(localStorage.getItem("ludo-rl.game")));
}

/** Reloads the page with `entries` in its storage. */
export async function reloadWith(page, entries) {
  await page.evaluate((entries) => Object.assign(localStorage, entries), entries);
  await page.reload();
  return waiting(page);
}

/** Goes on with the game of a record. */
export function takeUp(page, { rules, agents, seed, moves }, more = {}) {
  const sitting = { format_version: 2, game: { rules, agents, seed, moves }, id: String(seed), ...more };
  return reloadWith(page, { "ludo-rl.game": JSON.stringify(sitting) });
}

export async function drop(page, name, bytes) {
  await page.setInputFiles("#file", { name, mimeType: "application/octet-stream", buffer: Buffer.from(bytes) });
}

/** Finds and measures in one step. A locator takes two, and the page may replace the elements in between. */
function boxesOf(page, selector) {
  const measure = (css) => [...document.querySelectorAll(css)].map((found) => found.getBoundingClientRect().toJSON());
  return page.evaluate(measure, selector);
}

export async function middleOf(page, selector) {
  await page.waitForSelector(selector, { state: "attached" });
  const [{ x, y, width, height }] = await boxesOf(page, selector);
  return { x: x + width / 2, y: y + height / 2 };
}

export async function isInView(page, selector) {
  const boxes = await boxesOf(page, selector);
  const { width, height } = page.viewportSize();
  const fits = (box) => box.height > 0 && box.top >= 0 && box.bottom <= height && box.right <= width;
  return boxes.length > 0 && boxes.every(fits);
}

/** What axe-core finds on the page as it is, under all its rules for WCAG 2.2 AA and for best practice. */
export async function axeFindings(page) {
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate(() => axe.run({ rules: { "target-size": { enabled: true } } }));
  return violations.flatMap(({ id, nodes }) => nodes.map(({ target }) => `${id}: ${target}`));
}

/** The text that is cut off, or that sticks out of the page at its side. */
export function overflows(page) {
  return page.evaluate(() => {
    const shown = [
      ...document.querySelectorAll(
        "body :not(svg *, .unseen, .unseen *, option, optgroup, input, select, .title, .title *)",
      ),
    ];
    const isCut = (element) => element.scrollWidth > element.clientWidth + 1 && element.clientWidth > 0;
    const sticksOut = (element) => element.getBoundingClientRect().right > document.documentElement.clientWidth + 1;
    const faulty = shown.filter((element) => element.checkVisibility() && (isCut(element) || sticksOut(element)));
    return faulty.map((element) => element.id || element.outerHTML.slice(0, 60));
  });
}

export const tally = (page) => page.locator("#tally td").allTextContents();

export const engine = await Ludo.load();

/** The first game, with Beginner's moves for all, that comes to a moment which `isWanted`. */
export function gameUpTo(agents, rules, isWanted) {
  for (let seed = 0; seed < 300; seed++) {
    const game = engine.game({ rules, players: agents.length, seed });
    game.agents = agents;
    while (!game.isOver) {
      if (isWanted(game)) return game.record;
      game.play(game.roll, game.moves(game.roll)[0]?.piece ?? null);
    }
  }
  assert.fail("no game comes to such a moment");
}

export const redHas = (count) => (game) => game.position.turn === 0 && game.moves(game.roll).length === count;
export const redsLastMove = (game) => game.position.turn === 0 && game.moves(game.roll).some((move) => move.game_over);
export const moveCount = async (page) => (await saved(page)).game.moves.length;
