// All thinking happens here, so that the page never freezes.

import { type Agent, Ludo, type Position, type RuleOptions } from "../index.js";
import { messageOf } from "./dom.js";
import { NETWORK } from "./game.js";

const started = Ludo.load();
const agents = new Map<string, Agent>();

async function agent(name: string, rules: RuleOptions, players: number): Promise<Agent> {
  const key = name === NETWORK ? `${(await started).nearestNetwork(players, rules)}.safetensors` : name;
  const shipped = async (): Promise<ArrayBuffer> =>
    (await fetch(new URL(`evaluators/${key}`, import.meta.url))).arrayBuffer();
  const found =
    agents.get(key) ?? (name === NETWORK ? (await started).evaluator(await shipped()) : (await started).level(name));
  agents.set(key, found);
  return found;
}

const jobs = {
  async add(key: string, bytes: ArrayBuffer): Promise<void> {
    agents.get(key)?.free();
    agents.set(key, (await started).evaluator(bytes));
  },
  async choose(
    name: string,
    rules: RuleOptions,
    position: Position,
    roll: number,
    seed: number,
  ): Promise<number | null> {
    return (await agent(name, rules, position.pieces.length)).choose(position, roll, { rules, seed });
  },
  async moveValues(rules: RuleOptions, position: Position, roll: number): Promise<(number | null)[]> {
    return (await agent(NETWORK, rules, position.pieces.length)).moveValues(position, roll, { rules, depth: 4 });
  },
  async chances(rules: RuleOptions, positions: Position[]): Promise<number[][]> {
    const judge = await agent(NETWORK, rules, positions[0].pieces.length);
    return positions.map((position) => judge.evaluate(position, { rules, depth: 2 }));
  },
};

export type Jobs = typeof jobs;

// One at a time, so that a file is added before it is asked to play.
let queue = Promise.resolve();
self.onmessage = ({
  data: { job, parameters },
  ports: [reply],
}: MessageEvent<{ job: keyof Jobs; parameters: unknown[] }>): void => {
  queue = queue
    .then(() => (jobs[job] as (...parameters: unknown[]) => Promise<unknown>)(...parameters))
    .then(
      (result) => reply.postMessage({ result }),
      (error) => reply.postMessage({ error: messageOf(error) }),
    );
};
