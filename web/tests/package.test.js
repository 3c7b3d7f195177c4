// The package as a user gets it: packed, installed in another folder, and compared with the native engine.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { Worker } from "node:worker_threads";
import { gzipSync } from "node:zlib";
import { engine, projectWithPackage, ROOT, shipped } from "./helpers.js";

const folder = projectWithPackage();
const run = (program, words) => execFileSync(program, words, { cwd: folder, encoding: "utf8", stdio: "pipe" });
writeFileSync(join(folder, "entry.js"), 'export * from "ludo-rl";');

const { Ludo, LudoError, LEVELS } = await import(pathToFileURL(join(folder, "entry.js")));
const ludo = await Ludo.load();
const BUSY = {
  pieces: [
    [-1, 8, 30, 47],
    [40, 2, -1, -1],
  ],
  turn: 0,
};

function moments(players, rules, seed) {
  const [all, random] = [[], ludo.level("random")];
  for (let position = ludo.start(players, seed, rules); ; ) {
    const roll = position.bonus || ludo.roll(seed, all.length);
    all.push({ rules, position, roll });
    if (ludo.isOver(position, rules)) return all;
    position = ludo.play(position, roll, random.choose(position, roll, { rules, seed: all.length }), rules);
  }
}

test("the module is under 240 KB gzipped, and the code around it under 12", () => {
  const dist = join(folder, "node_modules/ludo-rl/dist");
  const size = (names) => names.reduce((sum, name) => sum + gzipSync(readFileSync(join(dist, name))).length, 0);
  assert.ok(size(["ludo.wasm"]) < 240_000);
  assert.ok(size(readdirSync(dist).filter((name) => name.endsWith(".js"))) < 12_000);
});

test("it carries its licence", () => {
  assert.deepEqual(readFileSync(join(folder, "node_modules/ludo-rl/LICENSE")), readFileSync(join(ROOT, "LICENSE")));
});

test("the nearest network is the one that the command takes", () => {
  const games = [
    [3, "stars"],
    [4, { safe_squares: "stars" }],
    [3, "casual"],
    [2, "german"],
    [4, "classic"],
    [4, { preset: "mobile", pieces: 3 }],
  ];
  assert.deepEqual(
    games.map((game) => ludo.nearestNetwork(...game)),
    ["stars-3", "any-ludo-4", "any-ludo-3", "any-german-2", "classic-4", "mobile-4"],
  );
});

test("the die and the roll-off are the native ones", () => {
  const seeds = [0, 1, 42, 2 ** 32 + 5, Number.MAX_SAFE_INTEGER];
  const rolls = seeds.flatMap((seed) => [0, 1, 2, 3, 99, 2 ** 40].map((number) => ({ op: "roll", seed, number })));
  const starts = seeds.flatMap((seed) => [2, 3, 4].map((players) => ({ op: "start", seed, players })));
  assert.deepEqual(engine([...rolls, ...starts]), [
    ...rolls.map(({ seed, number }) => ({ roll: ludo.roll(seed, number) })),
    ...starts.map(({ seed, players }) => ({ position: ludo.start(players, seed) })),
  ]);
});

test("legal moves and every level's choices are the native ones", () => {
  const unusual = { pieces: 3, blocks: "rebound", free_entry: true, home_bonus: true, play_on: true };
  const all = [...ludo.ruleChoices().presets, unusual].flatMap((rules) =>
    [2, 3, 4].flatMap((players) => moments(players, rules, players)),
  );
  all.push(...moments(6, "parchis", 1), ...moments(5, { arm_length: 3, safe_squares: [2], blocks: "barrier" }, 1));
  all.push(...moments(4, { teams: true, blocks: "shared" }, 1), ...moments(2, { adjacent: true, must_enter: true }, 1));
  assert.deepEqual(
    all.map(({ rules, position, roll }) => ludo.moves(position, roll, rules)),
    engine(all.map((moment) => ({ op: "moves", ...moment }))),
  );
  for (const agent of [...LEVELS, "hint", "cautious", "minimax"]) {
    const [level, some] = [ludo.level(agent), all.filter((_, index) => index % 7 === 0)];
    assert.deepEqual(
      some.map(({ rules, position, roll }, seed) => ({ piece: level.choose(position, roll, { rules, seed }) })),
      engine(some.map((moment, seed) => ({ op: "choose", agent, seed, ...moment }))),
    );
  }
});

test("each shipped evaluator gives the native values and moves", () => {
  for (const name of [
    "classic-2",
    "classic-3",
    "classic-4",
    "any-ludo-3",
    "any-danish-3",
    "any-german-4",
    "any-parchis-2",
    "mobile-2",
  ]) {
    const net = ludo.evaluator(shipped(name));
    // Under its own rules, net would be a specialist.
    const game = name === "any-ludo-3" ? ludo.rules("master") : net.rules;
    for (const depth of [1, 3]) {
      const [all, agent] = [moments(net.players, game, depth), `net@${depth}`];
      const native = engine(all.map(({ rules, position }) => ({ op: "evaluate", agent, rules, position })));
      const found = all.flatMap(({ position }) => net.evaluate(position, { depth }));
      assert.equal(found.length, all.length * net.players);
      assert.ok(native.flatMap(({ win }) => win).every((value, index) => Math.abs(value - found[index]) < 1e-4));
      assert.deepEqual(
        all.map(({ position, roll }) => ({ piece: net.choose(position, roll, { depth }) })),
        engine(all.map((moment) => ({ op: "choose", agent, ...moment }))),
      );
    }
  }
});

test("bad input throws and leaves the engine usable", () => {
  const [file, net] = [shipped("classic-2"), ludo.evaluator(shipped("classic-2"))];
  const [before, freed] = [net.evaluate(BUSY), ludo.level("easy")];
  freed.free();
  const cases = [
    [() => ludo.evaluator(file.subarray(0, 5000)), /cut short/],
    [() => ludo.evaluator(file.map((byte, index) => (index === 5000 ? byte ^ 1 : byte))), /checksum/],
    [() => ludo.evaluator("net"), /bytes/],
    [() => ludo.level("exprt"), /did you mean "expert"/],
    [() => ludo.rules({ blocks: "wal" }), /did you mean "wall"/],
    [() => ludo.roll(2 ** 53, 0), /seed/],
    [() => ludo.moves(BUSY, 7), /roll/],
    [() => ludo.moves(null, 1), /position/],
    [() => ludo.moves({ pieces: [[26], [0]], turn: 0 }, 1, { pieces: 1 }), /both stand on square 26/],
    [() => ludo.moves({ pieces: [[256], [0]], turn: 0 }, 1, { pieces: 1 }), /step/],
    [() => ludo.play(BUSY, 1, 0), /no legal action/],
    [() => ludo.readRecord("[".repeat(100_000)), /not a game record/],
    [() => net.evaluate(ludo.start(4, 0)), /trained for 2 players/],
    [() => net.choose(BUSY, 6, { depth: 99 }), /depth/],
    [() => ludo.level("hard").evaluate(BUSY), /no win chances/],
    [() => ludo.level("medium").choose(BUSY, 2, "stars"), /options must be an object/],
    [() => net.choose(BUSY, 6, { dept: 1 }), /cannot have "dept"/],
    [() => net.evaluate({ ...BUSY, rules: "stars" }), /cannot have "rules"/],
    [() => ludo.writeRecord({ rules: "classic", agents: ["a", "b"], seed: 1, moves: [], rolls: [] }), /"rolls"/],
    [() => freed.choose(BUSY, 6), /freed/],
    [() => net.choose(BUSY, 6, { skill: 0 }), /skill is a whole number from 1 to 10/],
    [() => net.explain(BUSY, 6, { skill: 3 }), /only for choosing/],
    [() => ludo.level("hard").choose(BUSY, 6, { milliseconds: 5 }), /a baseline has no/],
    [() => ludo.rules("pieces = 2"), /TOML is not read here/],
    [() => ludo.game({ seed: 1, starter: 0 }), /one of the two/],
    [() => ludo.game({ seed: 1 }).play(1 + (ludo.roll(1, 0) % 6), null), /the seed's next roll/],
    [() => ludo.game().choose(net, 6, { rules: "stars" }), /cannot have "rules"/],
    [() => ludo.game({ players: 4 }).review(net), /trained for 2 players/],
    [() => ludo.game().choose("hard", 6), /an agent comes from/],
    [() => ludo.game({ players: 3 }).setPosition(BUSY), /has 3 players/],
    [() => ludo.game({ rules: "sprint" }).evaluate(net), /does not know "sprint"/],
    [() => ludo.moves(ludo.start(2, 0, "mobile"), 6, "classic"), /made under other rules/],
    [() => ludo.game().setPosition(ludo.start(2, 0, "german")), /made under other rules/],
    [() => ludo.moves({ ...ludo.start(2, 0, "german") }, 6), /give its rules/],
    [() => ludo.game().stepAt(39, 40), /turns into its column/],
  ];
  for (const [call, cause] of cases) {
    assert.throws(call, (error) => error instanceof LudoError && cause.test(error.message), String(call));
    assert.deepEqual(net.evaluate(BUSY), before);
  }
});

test("a game's position cannot be changed from outside", () => {
  assert.throws(() => ludo.game().position.pieces[0].fill(40), TypeError);
});

test("errors have codes", async () => {
  assert.throws(() => ludo.game().play(3, 0), { code: "illegal_move" });
  assert.throws(() => ludo.readGame("{}"), { code: "bad_file" });
  assert.throws(() => ludo.game({ players: 7 }), { code: "bad_argument" });
  await assert.rejects(Ludo.load(join(folder, "entry.js")), { name: "LudoError", code: "download" });
  await assert.rejects(Ludo.load(new Uint8Array(9)), { name: "LudoError", code: "unsupported" });
  assert.ok(await Ludo.load(join(folder, "node_modules/ludo-rl/dist/ludo.wasm")));
});

test("skills, hints and reviews are the native ones, on any die", () => {
  const net = ludo.evaluator(shipped("any-german-3"));
  const game = ludo.game({ rules: "german", players: 3, starter: 2 });
  const [requests, answers] = [[], []];
  for (let seed = 0; !game.isOver; seed++) {
    const roll = ludo.roll(5, seed);
    const piece = game.choose(net, roll, { skill: 1 + (seed % 9), seed });
    const moment = { rules: "german", position: game.position, roll };
    requests.push({ op: "choose", agent: `net:skill=${1 + (seed % 9)}`, seed, ...moment });
    requests.push({ op: "explain", agent: "net@1", ...moment });
    answers.push({ piece }, { moves: game.explain(net, roll, { depth: 1 }) });
    game.play(roll, piece);
  }
  const line = ludo.writeRecord(game.record);
  assert.deepEqual(engine([...requests, { op: "review", record: JSON.parse(line) }]), [...answers, game.review(net)]);
  assert.deepEqual(ludo.readGame(line).record, game.record);
});

test("a game that was set up is recorded and reviewed from there", () => {
  for (const dice of [{}, { seed: 7 }]) {
    const game = ludo.game(dice);
    game.setPosition(BUSY);
    for (let number = 0; number < 20; number++) {
      const roll = ludo.roll(7, number);
      game.play(roll, game.moves(roll)[0]?.piece ?? null);
    }
    const line = ludo.writeRecord(game.record);
    assert.deepEqual(ludo.readGame(line).positions, game.positions);
    const review = game.review(ludo.evaluator(shipped("classic-2")));
    assert.deepEqual(engine([{ op: "review", record: JSON.parse(line) }]), [review]);
  }
});

test("a time limit ends a deep search, with the best move so far", () => {
  const net = ludo.evaluator(shipped("classic-2"));
  const position = { ...BUSY, pieces: [[-1, 8, 22, 47], BUSY.pieces[1]] };
  assert.equal(net.choose(position, 6, { milliseconds: 5, depth: 6 }), 2);
});

test("calls that leave out the rules keep to those of the position", () => {
  const net = ludo.evaluator(shipped("stars-2"));
  for (const seed of [1, 2, 3]) {
    let position = ludo.start(2, seed, "stars");
    for (let number = 0; !ludo.isOver(position); number++) {
      const roll = ludo.roll(seed, number);
      position = ludo.play(position, roll, net.choose(position, roll, { depth: 1 }));
    }
    assert.deepEqual(position.pieces[position.turn], [56, 56, 56, 56]);
  }
});

test("the README's game runs", () => {
  const [, source] = readFileSync(join(ROOT, "web/README.md"), "utf8").match(/```js\n(.*?)```/s);
  const file = JSON.stringify(join(ROOT, "checkpoints/stars-2.safetensors"));
  const fetching = `globalThis.fetch = async () => new Response(await (await import("node:fs/promises")).readFile(${file}));`;
  writeFileSync(join(folder, "readme.js"), fetching + source);
  assert.match(run("node", ["readme.js"]), /accuracy: 0\.\d/);
});

test("it runs in a worker", async () => {
  const source = `import { parentPort } from "node:worker_threads"; import { Ludo } from "ludo-rl";
    parentPort.postMessage((await Ludo.load()).level("expert").choose(${JSON.stringify(BUSY)}, 6));`;
  writeFileSync(join(folder, "worker.js"), source);
  assert.deepEqual(await once(new Worker(join(folder, "worker.js")), "message"), [1]);
});

test("its types accept right calls and refuse wrong ones, with the DOM's or without", () => {
  const source = `import { Ludo } from "ludo-rl"; const ludo = await Ludo.load();
    export const piece: number | null = ludo.level("hard").choose(ludo.start(2, 0, "stars"), 6);
    // @ts-expect-error
    ludo.start(2, 0, { blocks: "fence" });`;
  writeFileSync(join(folder, "typed.ts"), source);
  const flags = ["--noEmit", "--strict", "--module", "nodenext", "--target", "es2022", "typed.ts"];
  const tsc = (...more) => run(join(ROOT, "web/node_modules/.bin/tsc"), [...flags, ...more]);
  assert.equal(tsc("--lib", "es2022"), "");
  writeFileSync(join(folder, "typed.ts"), `${source}\nLudo.load(new URL("ludo.wasm", location.href));`);
  assert.equal(tsc("--lib", "es2022,dom"), "");
});
