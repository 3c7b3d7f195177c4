// Microseconds a real choice, for Expert and the shipped network at three rolls: in WebAssembly, and natively.
// Both sides take the moments of Expert's games against itself that `ludo speed --only search` takes.

import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { Ludo } from "../dist/index.js";

const [DECISIONS, SUCCESSOR, TURNS] = [400, 0x13c6ef372fe94fn, 5];
const players = Number(process.argv[2]);
const ludo = await Ludo.load();
const expert = ludo.level("expert");
const net = ludo.evaluator(readFileSync(new URL(`../../checkpoints/classic-${players}.safetensors`, import.meta.url)));

const choices = [];
for (let seed = 0; choices.length < 3 * DECISIONS; seed = Number(BigInt.asUintN(53, BigInt(seed) + SUCCESSOR))) {
  for (let [position, number] = [ludo.start(players, seed), 0]; !ludo.isOver(position); number++) {
    const [roll, own] = [ludo.roll(seed, number), position.pieces[position.turn]];
    if (new Set(ludo.moves(position, roll).moves.map(({ piece }) => own[piece])).size > 1)
      choices.push([position, roll]);
    position = ludo.play(position, roll, expert.choose(position, roll));
  }
}
const decisions = choices.filter((_, index) => index % 3 === 0).slice(0, DECISIONS);

function microseconds(agent) {
  let [calls, began] = [0, performance.now()];
  for (; performance.now() - began < 200; calls += DECISIONS) {
    for (const [position, roll] of decisions) agent.choose(position, roll);
  }
  return (1000 * (performance.now() - began)) / calls;
}

const median = (measure) => Array.from({ length: TURNS }, measure).sort((a, b) => a - b)[TURNS >> 1];
const flags = ["speed", "--only", "search", "--players", String(players), "--json"];
const native = JSON.parse(execFileSync(process.env.LUDO, flags));
const beside = (agent, { per_second }) => ({ wasm: median(() => microseconds(agent)), native: 1e6 / per_second });
console.log(JSON.stringify([beside(expert, native.search_expert), beside(net, native.search_network_close)]));
