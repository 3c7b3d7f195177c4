// All thinking happens here, so that the page never freezes.

import {
  type Agent,
  type Explanation,
  type GameRecord,
  Ludo,
  type Position,
  type Review,
  type RuleOptions,
  type UnseededRecord,
} from "../index.js";
import { messageOf } from "./dom.js";
import { download, downloadEngine } from "./download.js";
import { NETWORK } from "./game.js";

let engine: Promise<Ludo> | undefined;
const agents = new Map<string, Promise<Agent>>();

/** What failed is forgotten, so that the next job tries again. */
function started(): Promise<Ludo> {
  engine ??= downloadEngine()
    .then((bytes) => Ludo.load(bytes))
    .catch((error) => {
      engine = undefined;
      throw error;
    });
  return engine;
}

async function agent(name: string, rules: RuleOptions, players: number): Promise<Agent> {
  const ludo = await started();
  const key = name === NETWORK ? `${ludo.nearestNetwork(players, rules)}.safetensors` : name;
  const make = async (): Promise<Agent> => {
    if (name !== NETWORK) return ludo.level(name);
    return ludo.evaluator(await download(new URL(`evaluators/${key}`, import.meta.url), "the network"));
  };
  const found = agents.get(key) ?? make();
  agents.set(key, found);
  found.catch(() => agents.delete(key));
  // The page says so if an evaluator was trained under other rules.
  return (await found).allowRules(rules);
}

const jobs = {
  async add(key: string, bytes: ArrayBuffer): Promise<void> {
    if (!agents.has(key)) agents.set(key, Promise.resolve((await started()).evaluator(bytes)));
  },
  async choose(
    seat: string,
    rules: RuleOptions,
    position: Position,
    roll: number,
    seed: number,
  ): Promise<number | null> {
    const [name, skill] = seat.split(":skill=");
    const options = skill === undefined ? { rules, seed } : { rules, seed, skill: Number(skill) };
    return (await agent(name, rules, position.pieces.length)).choose(position, roll, options);
  },
  async knows(rules: RuleOptions, players: number): Promise<boolean> {
    return (await agent(NETWORK, rules, players)).suits(rules);
  },
  /** At the depth of a review, so that the two agree. */
  async explain(rules: RuleOptions, position: Position, roll: number): Promise<Explanation[]> {
    return (await agent(NETWORK, rules, position.pieces.length)).explain(position, roll, { rules });
  },
  async review(rules: RuleOptions, record: GameRecord | UnseededRecord): Promise<Review> {
    return (await agent(NETWORK, rules, record.agents.length)).review(record);
  },
  async chances(rules: RuleOptions, positions: Position[]): Promise<number[][]> {
    const judge = await agent(NETWORK, rules, positions[0].pieces.length);
    return positions.map((position) => judge.evaluate(position, { rules, depth: 2 }));
  },
};

export type Jobs = typeof jobs;

// Jobs do not queue, so that a level goes on playing while a network is on its way.
self.onmessage = ({
  data: { job, parameters },
  ports: [reply],
}: MessageEvent<{ job: keyof Jobs; parameters: unknown[] }>): void => {
  (jobs[job] as (...parameters: unknown[]) => Promise<unknown>)(...parameters).then(
    (result) => reply.postMessage({ result }),
    (error) => reply.postMessage({ error: messageOf(error) }),
  );
};
self.postMessage("ready");
