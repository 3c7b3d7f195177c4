// Online tables, with the real server and a browser context for each person.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { isInView, launch, PHONE } from "./browser.js";
import { BUILT, ludo, ROOT, scratchFolder } from "./helpers.js";

const MARKUP = "<img src=x>Bo";
const browser = await launch();
const data = scratchFolder();
const faults = [];
let server;

async function startServer(port) {
  const words = ["--port", port, "--data", data, "--web", join(ROOT, "web/dist")];
  server = spawn(join(BUILT, "ludo-server"), words, { stdio: ["ignore", "pipe", "inherit"] });
  return new URL(/http:\S+/.exec(await once(server.stdout, "data"))[0]);
}

const site = await startServer("0");
after(async () => {
  server.kill("SIGKILL");
  await browser.close();
  assert.deepEqual(faults, []);
});

async function visitor(address, options = {}) {
  const context = await browser.newContext({ reducedMotion: "reduce", ...options });
  context.setDefaultTimeout(60_000);
  context.on("weberror", (fault) => faults.push(fault.error().message));
  const page = await context.newPage();
  await page.goto(String(address));
  return page;
}

async function enter(page, name, button = "#play") {
  await page.fill("#name", name);
  await page.click(button);
}

/** Returns the page of its host, Ann. */
async function openTable(choices, more = async () => {}) {
  const page = await visitor(site);
  await page.waitForSelector("#start:enabled");
  for (const [name, value] of Object.entries({ ...choices, pace: "0" }))
    await page.selectOption(`[name=${name}]`, value);
  await more(page);
  await page.click("#start");
  await enter(page, "Ann");
  await page.waitForSelector("#begin");
  return page;
}

const rolls = async (page) => Number(await page.getAttribute("body", "data-rolls"));

/** Lets each page pick its first move whenever it is asked, until `isFarEnough` or the game is over. */
async function playUntil(pages, isFarEnough = () => false) {
  while (!(await isFarEnough()) && (await pages[0].getAttribute("body", "data-waiting")) !== "over") {
    for (const page of pages) await page.evaluate(() => document.querySelector("#moves button")?.click());
  }
}

async function isAtBottomLeft(page, colour) {
  const board = await page.locator("#board").boundingBox();
  const yard = await page.locator(`#board g.${colour} > rect.yard`).boundingBox();
  return yard.x < board.x + 20 && yard.y + yard.height > board.y + board.height - 20;
}

test("two people and an agent play through a reload, a dropped connection and a restart", async () => {
  const seats = { players: "3", seat0: "human", seat1: "human", seat2: "net:skill=3" };
  const ann = await openTable(seats, (page) => page.fill("[name=password]", "sesame"));
  assert.ok(await ann.isDisabled("#begin"));
  const bo = await visitor(await ann.inputValue("#link"), PHONE);
  for (const [name, password, complaint] of [
    ["Bo", "wrong", "not this table's password"],
    ["ann", "sesame", "choose another name"],
  ]) {
    await bo.fill("#password", password);
    await enter(bo, name);
    await bo.waitForSelector(`#setup-error:has-text("${complaint}")`);
  }
  await enter(bo, MARKUP);
  await ann.click("#begin");
  const both = [ann, bo];
  const goOn = async () => {
    const goal = (await rolls(ann)) + 25;
    await playUntil(both, async () => (await rolls(ann)) > goal && (await rolls(bo)) > goal);
  };
  await goOn();
  assert.ok((await isAtBottomLeft(ann, "red")) && (await isAtBottomLeft(bo, "green")));
  assert.ok(!(await isAtBottomLeft(bo, "red")));
  assert.match(await ann.textContent("#company"), /Green: <img src=x>Bo/);
  assert.equal(await ann.locator("img").count(), 0);
  for (const hidden of ["#hint", "#undo", "#chances-card"]) assert.ok(!(await ann.isVisible(hidden)));
  await playUntil([ann], () => bo.isVisible("#moves button"));
  assert.ok((await isInView(bo, "#board")) && (await isInView(bo, "#moves button")));

  await bo.reload();
  await bo.waitForSelector("#moves button");
  assert.match(await bo.textContent("#company"), /Bo \(you\)/);
  await goOn();

  await bo.context().setOffline(true);
  await bo.waitForSelector('[data-connection="lost"]');
  await bo.context().setOffline(false);
  await goOn();

  const watcher = await visitor(ann.url());
  await watcher.fill("#password", "sesame");
  await enter(watcher, "Wat", "#watch");
  await ann.waitForSelector('#watchers:has-text("Wat")');
  server.kill("SIGKILL");
  await ann.waitForSelector('[data-connection="lost"]');
  await startServer(site.port);
  await playUntil(both);

  for (const page of [ann, bo, watcher]) {
    await page.waitForSelector('#notes:has-text("matches the hash given at the start")');
    assert.equal(await page.textContent("#status"), await ann.textContent("#status"));
  }
  const [download] = await Promise.all([bo.waitForEvent("download"), bo.click("#download")]);
  const record = JSON.parse(readFileSync(await download.path(), "utf8"));
  assert.deepEqual(record.agents, ["person:Ann", `person:${MARKUP}`, "net:skill=3"]);
  assert.equal(record.rolls.length, await rolls(watcher));
  assert.match(ludo(["analyse", await download.path(), "--judge", "net@1"]), /person:Ann/);

  do await bo.goto(new URL("results", site).href, { waitUntil: "networkidle" });
  while ((await bo.textContent("#status")) !== "Results of 1 counted game");
  assert.deepEqual(await bo.locator("#results bdi").allTextContents(), [MARKUP, "Ann", "net:skill=3"]);
  assert.ok(await bo.locator("#results .card").evaluate((card) => card.scrollWidth <= card.clientWidth));
  assert.equal(await bo.locator("img").count(), 0);
});

test("the host hands an absent person's seat to an agent, in a game with hints", async () => {
  const ann = await openTable({ seat0: "human", seat1: "human" }, (page) => page.uncheck("[name=counted]"));
  const bo = await visitor(`${ann.url()}/`);
  await enter(bo, "Bo");
  await ann.click("#begin");
  await ann.waitForSelector("#invitation", { state: "hidden" });
  assert.equal(await ann.locator("#company select").count(), 0);
  await bo.close();
  await ann.waitForSelector('#company:has-text("not connected")');
  await ann.selectOption("#company select", "easy");
  await ann.click("#hint");
  await ann.waitForSelector("#moves .best");
  assert.ok(await ann.isVisible("#chances-card"));
  await playUntil([ann]);
  await ann.waitForSelector('#notes:has-text("does not count")');
  assert.equal(await ann.textContent("#terms"), "");
});

test("a page finds out a seed that is not the one promised, and a link that leads nowhere", async () => {
  const ann = await openTable({ pieces: "1", seat0: "human", seat1: "easy" });
  await ann.evaluate(() => {
    const key = Object.keys(localStorage).find((name) => name.includes("table"));
    localStorage.setItem(key, JSON.stringify({ ...JSON.parse(localStorage.getItem(key)), seedHash: "0".repeat(64) }));
  });
  await ann.reload();
  await ann.click("#begin");
  await ann.waitForSelector('#notes:has-text("does NOT match")');
  await ann.goto(new URL("tables/0123", site).href);
  await ann.waitForSelector('#notice:has-text("There is no such table")');
});
