// Real headless browsers, and what a person does on the board.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { after, test } from "node:test";
import { chromium, firefox } from "playwright-core";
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

export async function waiting(page) {
  const body = await page.waitForSelector('body[data-waiting]:not([data-waiting="nothing"])');
  return body.getAttribute("data-waiting");
}

export async function newGame(page, choices, seed = 3) {
  if (!(await page.isVisible("#setup"))) await page.click("#new");
  await page.locator("details").evaluate((details) => details.setAttribute("open", ""));
  for (const [name, value] of Object.entries(choices)) {
    if (value === true) await page.check(`[name=${name}]`);
    else await page.selectOption(`[name=${name}]`, value);
  }
  await page.fill("[name=seed]", String(seed));
  await page.click("#start");
}

export async function clickPiece(page, act = (x, y) => page.mouse.click(x, y)) {
  const piece = page.locator(".piece.movable .body").first();
  await piece.scrollIntoViewIfNeeded();
  const { x, y, width, height } = await piece.boundingBox();
  await act(x + width / 2, y + height / 2);
}

/** In fast mode. */
export async function playToTheEnd(page) {
  for (let clicks = 0; (await waiting(page)) !== "over"; clicks++) {
    assert.ok(clicks < 1000, "the game does not end; something may cover the piece");
    await clickPiece(page);
  }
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

export async function isInView(page, selector) {
  // Found and measured in one step, since the page may replace the elements between two.
  const measure = (elements) => elements.map((element) => element.getBoundingClientRect().toJSON());
  const boxes = await page.locator(selector).evaluateAll(measure);
  const { width, height } = page.viewportSize();
  const fits = (box) => box.height > 0 && box.top >= 0 && box.bottom <= height && box.right <= width;
  return boxes.length > 0 && boxes.every(fits);
}

export const tally = (page) => page.locator("#tally td").allTextContents();
