// The package under Vite, in its dev server and in a build.

import assert from "node:assert/strict";
import { copyFileSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { build, createServer, preview } from "vite";
import { launch } from "./browser.js";
import { projectWithPackage } from "./helpers.js";

const root = projectWithPackage();
const config = {
  root,
  configFile: false,
  logLevel: "error",
  server: { host: "127.0.0.1", port: 0 },
  preview: { port: 0 },
};
const browser = await launch();
after(() => browser.close());

writeFileSync(join(root, "index.html"), '<script type="module" src="/main.js"></script>');
writeFileSync(
  join(root, "main.js"),
  `import { Ludo } from "ludo-rl";
  import address from "ludo-rl/ludo.wasm?url";
  const tries = [Ludo.load(), Ludo.load(address), Ludo.load("/elsewhere")];
  Promise.all(tries.map((one) => one.then((ludo) => ludo.game({ seed: 1 }).position.pieces.length, (error) => error.code)))
    .then((results) => { document.title = results.join(" "); });`,
);

async function assertLoads(server) {
  try {
    const page = await browser.newPage();
    await page.goto(server.resolvedUrls.local[0]);
    await page.waitForFunction(() => document.title !== "");
    assert.equal(await page.title(), "2 2 download");
  } finally {
    await server.close();
  }
}

test("it loads in the dev server", async () => assertLoads(await (await createServer(config)).listen()));

test("it loads in the dev server of a workspace that has hoisted it, under any base", async () => {
  const app = join(root, "apps/game");
  mkdirSync(app, { recursive: true });
  writeFileSync(join(root, "package.json"), '{"type": "module", "workspaces": ["apps/*"]}');
  writeFileSync(join(app, "package.json"), '{"type": "module"}');
  for (const name of ["index.html", "main.js"]) copyFileSync(join(root, name), join(app, name));
  for (const more of [{}, { base: "/ludo/" }, { base: "/ludo/", cacheDir: join(root, "node_modules/.vite") }]) {
    await assertLoads(await (await createServer({ ...config, root: app, ...more })).listen());
  }
});

test("it loads in a build", async () => {
  await build(config);
  await assertLoads(await preview(config));
});
