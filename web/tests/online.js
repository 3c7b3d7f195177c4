// The real server, and a browser context for each person at its tables.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { after, afterEach } from "node:test";
import { BUILT, ROOT, scratchFolder } from "./helpers.js";

class Server {
  data = scratchFolder();
  port = "0";

  async start() {
    const words = ["--port", this.port, "--data", this.data, "--web", join(ROOT, "web/dist")];
    this.process = spawn(join(BUILT, "ludo-server"), words, { stdio: ["ignore", "pipe", "inherit"] });
    const site = new URL(/http:\S+/.exec(await once(this.process.stdout, "data"))[0]);
    this.port = site.port;
    return site;
  }

  async stop(signal) {
    this.process.kill(signal);
    await once(this.process, "exit");
  }
}

export async function onlineSite(browser) {
  const server = new Server();
  const site = await server.start();
  const faults = [];
  const contexts = [];
  afterEach(async () => {
    for (const context of contexts.splice(0)) await context.close();
    assert.deepEqual(faults.splice(0), []);
  });
  after(async () => {
    server.process.kill("SIGKILL");
    await browser.close();
  });

  async function visitor(address, { before, ...options } = {}) {
    const context = await browser.newContext({ reducedMotion: "reduce", ...options });
    contexts.push(context);
    context.setDefaultTimeout(60_000);
    context.on("weberror", (fault) => faults.push(fault.error().message));
    await before?.(context);
    const page = await context.newPage();
    await page.goto(String(address));
    return page;
  }

  /** Returns the page of its host, Ann. `wanted` has settings that the lobby's menus do not offer. */
  async function openTable(choices, { at = site, password, wanted, before } = {}) {
    const page = await visitor(at, { before });
    await page.waitForSelector("#start:enabled");
    for (const [name, value] of Object.entries({ pace: "0", ...choices })) {
      await page.selectOption(`[name=${name}]`, value);
    }
    if (password) await page.fill("[name=password]", password);
    if (wanted) {
      await page.route("**/tables", (route) =>
        route.continue({ postData: { ...route.request().postDataJSON(), ...wanted } }),
      );
    }
    await page.click("#start");
    await enter(page, "Ann");
    await page.waitForSelector("#begin");
    return page;
  }

  /** The pages of Ann and Bo, whose game has begun. */
  async function twoPlayers(choices, { guest, ...options } = {}) {
    const ann = await openTable(choices, options);
    const bo = await visitor(`${ann.url()}/`, guest);
    await enter(bo, "Bo");
    await ann.click("#begin");
    await bo.waitForSelector("#resign");
    return [ann, bo];
  }

  return { site, server, visitor, openTable, twoPlayers };
}

export async function enter(page, name) {
  await page.fill("#name", name);
  await page.click("#play");
}

export const rolls = async (page) => Number(await page.getAttribute("body", "data-rolls"));

export function untilAsked(pages) {
  return Promise.any(pages.map((page) => page.waitForSelector("#moves button")));
}

/** Lets each page pick its first move whenever it is asked, until `isFarEnough` or the game is over. */
export async function playUntil(pages, isFarEnough = () => false) {
  while (!(await isFarEnough()) && (await pages[0].getAttribute("body", "data-waiting")) !== "over") {
    for (const page of pages) await page.evaluate(() => document.querySelector("#moves button")?.click());
    await new Promise((done) => setTimeout(done, 20));
  }
}
