// Online tables, with the real server and a browser context for each person.

import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { axeFindings, isInView, launch, PHONE } from "./browser.js";
import { ludo } from "./helpers.js";
import { enter, onlineSite, playUntil, rolls, untilAsked } from "./online.js";

const MARKUP = "<img src=x>Bo";
const { site, server, visitor, openTable, twoPlayers } = await onlineSite(await launch());

async function isAtBottomLeft(page, colour) {
  const board = await page.locator("#board").boundingBox();
  const yard = await page.locator(`#board g.${colour} > .yard.rounded`).boundingBox();
  return yard.x < board.x + 20 && yard.y + yard.height > board.y + board.height - 20;
}

test("two people and an agent play through a reload, a dropped connection and a restart", async () => {
  // Nobody chooses these dice, so the game must be long enough for all that follows, however they fall.
  const seats = { players: "3", pieces: "4", seat0: "human", seat1: "human", seat2: "net:skill=3" };
  const ann = await openTable(seats, { password: "sesame" });
  assert.ok(await ann.isDisabled("#begin"));
  const bo = await visitor(await ann.inputValue("#link"), PHONE);
  for (const [name, password, complaint] of [
    ["Bo", "", "Type the table's password"],
    ["Bo", "wrong", "not this table's password"],
    ["ann", "sesame", "choose another name"],
  ]) {
    await bo.fill("#password", password);
    await enter(bo, name);
    await bo.waitForSelector(`#setup-error:has-text("${complaint}")`);
  }
  await bo.keyboard.press("Escape");
  await bo.keyboard.press("Escape");
  await enter(bo, MARKUP);
  await bo.waitForSelector('#terms:has-text("This table has a password")');
  await ann.click("#begin");
  const both = [ann, bo];
  const goOn = async () => {
    const goal = (await rolls(ann)) + 8;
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
  assert.match(await bo.textContent("#company"), /Bo #\w{8} \(you\)/);
  await goOn();

  await bo.context().setOffline(true);
  await bo.waitForSelector('[data-connection="lost"]');
  await bo.context().setOffline(false);
  await goOn();

  assert.notEqual(await ann.getAttribute("body", "data-waiting"), "over");
  const watcher = await visitor(ann.url());
  await watcher.fill("#password", "sesame");
  await enter(watcher, "Wat");
  await watcher.waitForSelector('#notice:has-text("Every seat is taken, so you are watching")');
  await ann.waitForSelector('#watchers:has-text("Wat")');
  await server.stop("SIGKILL");
  await ann.waitForSelector('[data-connection="lost"]');
  await server.start();
  await playUntil(both);

  for (const page of [ann, bo, watcher]) {
    const proved = page === watcher ? "Dice checked from roll" : "every roll was fixed before the game";
    await page.waitForSelector(`#notes:has-text("${proved}")`);
    assert.equal(await page.textContent("#status"), await ann.textContent("#status"));
  }
  const [download] = await Promise.all([bo.waitForEvent("download"), bo.click("#download")]);
  const record = JSON.parse(readFileSync(await download.path(), "utf8"));
  assert.deepEqual(record.agents, ["person:Ann", `person:${MARKUP}`, "net:skill=3"]);
  assert.equal(record.rolls.length, await rolls(watcher));
  assert.match(ludo(["analyse", await download.path(), "--judge", "net@1"]), /person:Ann/);

  await bo.goto(new URL("results", site).href);
  await bo.waitForSelector("#games li");
  assert.deepEqual(await bo.locator("#games bdi").allTextContents(), ["Ann", MARKUP, "Skill 3"]);
  assert.equal(await bo.locator("img").count(), 0);
  do await watcher.goto(new URL("results", site).href, { waitUntil: "networkidle" });
  while ((await watcher.textContent("#status")) !== "Results of 1 counted game");
  assert.deepEqual(await axeFindings(watcher), []);
  assert.doesNotMatch(await watcher.textContent("body"), /Ann|Bo\b/);
  assert.match(await watcher.textContent("#results"), /All peopleagainst Skill 3 and a person/);

  await bo.click("#games a");
  await bo.waitForSelector("#review tr");
  await bo.reload();
  await bo.waitForSelector('#review:has-text("Red (Ann)")');
  assert.equal(await bo.textContent("#moment-text"), `Roll 1 of ${record.rolls.length}`);
  assert.equal(await bo.evaluate(() => localStorage.getItem("ludo-rl.game")), null);
});

test("the server moves for a host who closed the tab, until they take the seat back", async () => {
  const [ann, bo] = await twoPlayers(
    { pace: "250" },
    { wanted: { rules: { pieces_out: 4 }, move_seconds: 4, counted: false }, guest: PHONE },
  );
  const address = ann.url();
  const context = ann.context();
  await ann.close();
  await playUntil([bo], async () => (await bo.textContent("#clock")).includes("Waiting for Ann, who is not connected"));
  assert.match(await bo.textContent("#clock"), /0:0[0-4]$/);
  assert.ok(await isInView(bo, "#clock"));
  await bo.waitForSelector('#notes:has-text("Red (Ann) is out of time")');
  await bo.waitForSelector('#company:has-text("(you, host)")');
  assert.equal(await bo.locator("#company select").count(), 0);

  // Bo stays, and lets his own time run out.
  await bo.waitForSelector('#notes:has-text("Your time ran out")');
  await bo.context().setOffline(true);
  await bo.waitForSelector('[data-connection="lost"]');
  await bo.context().setOffline(false);
  await bo.waitForSelector('[data-connection="open"]');
  await bo.click("#take-back");
  await bo.waitForSelector("#claim");
  await bo.click("#hint");
  await bo.waitForSelector("#moves .best");
  assert.deepEqual(await axeFindings(bo), []);

  const back = await context.newPage();
  await back.goto(site.href);
  await back.click("#own-tables a");
  await playUntil([bo], () => back.isVisible("#moves button"));
  assert.equal(back.url(), address);
  assert.ok(!(await bo.isVisible("#claim")));
});

test("resigning loses, two players called Ann get a row each, and they play again in the same seats", async () => {
  const [ann, bo] = await twoPlayers({ preset: "german" });
  assert.match(await bo.textContent("#rules"), /German rules.*Each of 2 sides has four pieces/);
  await bo.click("#resign");
  await bo.keyboard.press("Enter");
  assert.ok(await bo.isVisible("#resign"));
  await bo.click("#resign");
  await bo.click("#resign-now");
  await ann.waitForSelector('#notes:has-text("White (Bo) lost by leaving")');
  assert.equal(await ann.textContent("#status"), "Red (Ann) wins!");

  const first = ann.url();
  await ann.click("#again");
  await ann.waitForSelector('#status:has-text("Waiting for Bo")');
  await bo.click('#again:has-text("Join the next game")');
  await untilAsked([ann, bo]);
  assert.ok(ann.url() !== first && bo.url() === ann.url() && (await isAtBottomLeft(bo, "white")));
  await bo.click("a[href='/results']");
  await bo.click('#own-tables a:has-text("Back to the game")');
  await bo.waitForSelector("#resign");

  const [namesake] = await twoPlayers({ preset: "german" });
  await namesake.click("#resign");
  await namesake.click("#resign-now");
  await namesake.click("#review");
  await namesake.waitForSelector('[data-mode="replay"]');
  await namesake.locator("#moment").press("End");
  assert.equal(await namesake.textContent("#status"), "Bo won; Ann left");
  const anns = namesake.locator('#results tr:has(bdi:text-is("Ann")) .tag');
  do await namesake.goto(new URL("results", site).href, { waitUntil: "networkidle" });
  while ((await anns.count()) < 2);
  assert.equal(new Set(await anns.allTextContents()).size, 2);
  await namesake.setViewportSize(PHONE.viewport);
  assert.ok(await namesake.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
});

test("a private link takes a seat to another device, which keeps its own key too", async () => {
  const ann = await openTable({ seat0: "human", seat1: "human" });
  const phone = await visitor(ann.url(), PHONE);
  const secondTab = await phone.context().newPage();
  await secondTab.goto(ann.url());
  await secondTab.waitForSelector("#name");
  await enter(phone, "Bo");
  await phone.waitForSelector("#leave");
  await enter(secondTab, "Robert");
  await secondTab.waitForSelector('#company li:has-text("Bo"):has-text("(you)")');

  await ann.click("#key-card summary");
  await phone.goto(await ann.inputValue("#private-link"));
  await phone.waitForSelector('#company li:has-text("Ann"):has-text("(you, host)")');
  assert.equal(phone.url(), ann.url());
  await phone.click("#dismiss");
  await phone.click("#key-card summary");
  await phone.click('#key button:has-text("Switch to")');
  await phone.waitForSelector('#company li:has-text("Bo"):has-text("(you)")');

  await phone.click("#leave");
  await phone.waitForURL(site.href);
  await ann.waitForSelector('#company:has-text("open to a person")');
  await ann.focus("#company select");
  await ann.keyboard.press("ArrowUp");
  await ann.click("#company .hand-over");
  await ann.waitForSelector('#company:has-text("White: Easy")');
});

test("a seat that is stored with a key of its own is still its player's", async () => {
  const key = "the key of one table";
  const opened = await fetch(new URL("tables", site), {
    method: "POST",
    body: JSON.stringify({ key, seats: ["person", "easy"], rules: { pieces: 1 }, pace_ms: 0 }),
  });
  const { table, link } = await opened.json();
  const ann = await visitor(site);
  const stored = JSON.stringify({ format_version: 2, key, seedHash: "0".repeat(64) });
  await ann.evaluate(([name, text]) => localStorage.setItem(name, text), [`ludo-rl.online.table.${table}`, stored]);
  await ann.goto(new URL(link, site).href);
  await enter(ann, "Ann");
  await ann.click("#begin");
  await ann.waitForSelector('#notes:has-text("every roll was fixed")');
  await ann.click("#again");
  await ann.waitForURL((address) => address.pathname !== link);
  await ann.waitForSelector('#company:has-text("(you, host)")');
});

test("with storage blocked, whoever opens a table is its host, also after a reload", async () => {
  const block = () =>
    Object.defineProperty(window, "localStorage", {
      get() {
        throw new DOMException("denied", "SecurityError");
      },
    });
  const ann = await openTable({ seat1: "bot" }, { before: (context) => context.addInitScript(block) });
  await ann.reload();
  await ann.waitForSelector('#company:has-text("(you, host)")');
  assert.doesNotMatch(ann.url(), /#/);
  assert.ok((await ann.inputValue("#company input")).includes(`online_bot.py ${ann.url()} `));
  await ann.click("a[href='/results']");
  await ann.click("#own-tables a");
  await ann.waitForSelector("#begin");
});

test("a double tap plays one roll, and a tap without a connection is played when it is back", async () => {
  const ann = await openTable({ seat1: "easy" }, { wanted: { rules: { pieces_out: 4 } } });
  const sent = [];
  ann.on("websocket", (socket) => socket.on("framesent", ({ payload }) => sent.push(JSON.parse(payload))));
  await ann.reload();
  await ann.click("#begin");
  await ann.waitForSelector("#moves button");
  // The server answers within milliseconds, so at this pace the next choice is there before the second tap.
  await ann.evaluate(async () => {
    document.querySelector("#moves button").click();
    await new Promise((done) => setTimeout(done, 200));
    document.querySelector("#moves button")?.click();
  });
  await ann.waitForSelector("#moves button");
  assert.equal(new Set(sent.flatMap(({ id }) => id ?? [])).size, 1);

  const before = await rolls(ann);
  await server.stop("SIGTERM");
  await ann.waitForSelector('[data-connection="lost"]');
  await ann.click("#moves button");
  assert.match(await ann.innerText("#notice"), /Your move is sent as soon as it is back/);
  await server.start();
  await ann.waitForFunction((before) => document.body.dataset.rolls > before, before);
});

test("a page that wakes finds a dead socket within seconds", async () => {
  const ann = await openTable({ seat1: "easy" });
  let isDead = false;
  await ann.routeWebSocket(/socket$/, (page) => {
    const real = page.connectToServer();
    real.onMessage((message) => isDead || page.send(message));
  });
  await ann.reload();
  await ann.waitForSelector("#begin");
  isDead = true;
  await ann.evaluate(() => document.dispatchEvent(new Event("visibilitychange")));
  // Silence alone would take 40 seconds.
  await ann.waitForSelector('[data-connection="lost"]', { timeout: 20_000 });
});

test("the lobby opens one table for a double click, keeps its choices, and says when the server is down", async () => {
  const page = await visitor(site);
  await page.waitForSelector("#start:enabled");
  await page.locator("#setup-form details").evaluate((details) => details.setAttribute("open", ""));
  await page.check("[name=teams]");
  assert.deepEqual(await axeFindings(page), []);
  await page.selectOption("[name=seat1]", "hard");
  await page.selectOption("[name=move_seconds]", "30");
  await page.evaluate(() => [0, 1].map(() => document.querySelector("#start").click()));
  await enter(page, "Ann");
  await page.waitForSelector('#terms:has-text("Teams: red and white against green and blue")');
  assert.deepEqual(await axeFindings(page), []);
  assert.match(await page.textContent("#terms"), /may take 30 seconds/);
  await page.goBack();
  await page.waitForSelector("#own-tables li");
  await page.waitForSelector("#start:enabled");
  assert.equal(await page.locator("#own-tables li").count(), 1);
  assert.ok((await page.isChecked("[name=teams]")) && (await page.inputValue("[name=seat1]")) === "hard");
  assert.equal(await page.inputValue("[name=move_seconds]"), "30");

  await server.stop("SIGTERM");
  await page.click("#start");
  await page.waitForSelector('#notice:has-text("The server does not answer")');
  await server.start();
  await page.goto(new URL("tables/0123", site).href);
  await page.waitForSelector('#notice:has-text("There is no such table")');
});

test("over plain http the page checks the dice, and finds out each kind of cheating", async () => {
  const onHomeNetwork = new URL(site);
  onHomeNetwork.hostname = "mypc.local";
  const cheats = {
    "every roll was fixed before the game": () => {},
    "the secret is not the one": (event) => event.secret && Object.assign(event, { secret: "0".repeat(64) }),
    // Another secret and its true hash, which the rolls do not follow.
    "FAILED the check: (roll|the secret gives)": (event) => {
      if (event.secret) event.secret = "other";
      if (event.secret_hash) event.secret_hash = createHash("sha256").update("other").digest("hex");
    },
  };
  for (const [finding, cheat] of Object.entries(cheats)) {
    const tamper = (page) => {
      page.connectToServer().onMessage((message) => {
        const event = JSON.parse(message);
        cheat(event);
        page.send(JSON.stringify(event));
      });
    };
    const before = (context) => context.routeWebSocket(/socket$/, tamper);
    const ann = await openTable({ pieces: "1", seat1: "easy" }, { at: onHomeNetwork, before });
    assert.equal(await ann.evaluate(() => crypto.subtle), undefined);
    await ann.click("#begin");
    await ann.waitForSelector("#again");
    const said = (await ann.locator("#notes li").allTextContents()).filter((note) => /dice/i.test(note));
    assert.equal(said.length, 1);
    assert.match(said[0], new RegExp(finding));
  }
});
