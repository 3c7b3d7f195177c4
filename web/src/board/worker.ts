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
import { messageOf, type Progress } from "./dom.js";
import { download, downloadEngine } from "./download.js";
import { NETWORK } from "./game.js";

let engine: Promise<Ludo> | undefined;
const agents = new Map<string, Promise<Agent>>();
/** The evaluators that were dropped on the page. */
const files: Agent[] = [];

function report(progress: Progress): void {
  self.postMessage(progress);
}

/** What failed is forgotten, so that the next job tries again. */
function started(): Promise<Ludo> {
  engine ??= downloadEngine(report)
    .then((bytes) => Ludo.load(bytes))
    .catch((error) => {
      engine = undefined;
      throw error;
    });
  return engine;
}

function fileFor(rules: RuleOptions, players: number): Agent | undefined {
  return files.find((file) => file.players === players && file.suits(rules));
}

/** Whether a shipped network, or else a dropped one, is for this board. */
async function hasJudge(rules: RuleOptions, players: number): Promise<boolean> {
  return (await started()).nearestNetwork(players, rules) !== null || fileFor(rules, players) !== undefined;
}

async function agent(name: string, rules: RuleOptions, players: number): Promise<Agent> {
  const ludo = await started();
  const shipped = ludo.nearestNetwork(players, rules);
  if (name === NETWORK && shipped === null) {
    const own = fileFor(rules, players);
    if (own) return own;
    throw new Error("no network here knows this board; train one, and drop its file on this page");
  }
  const key = name === NETWORK ? `${shipped}.safetensors` : name;
  const make = async (): Promise<Agent> => {
    if (name !== NETWORK) return ludo.level(name);
    const bytes = await download(new URL(`evaluators/${key}`, import.meta.url), "the network", report);
    self.postMessage("judge");
    return ludo.evaluator(bytes);
  };
  const found = agents.get(key) ?? make();
  agents.set(key, found);
  found.catch(() => agents.delete(key));
  // The page says so if an evaluator was trained under other rules.
  return (await found).allowRules(rules);
}

const jobs = {
  async add(key: string, bytes: ArrayBuffer): Promise<void> {
    const ludo = await started();
    if (agents.has(key)) return;
    const file = ludo.evaluator(bytes);
    files.push(file);
    agents.set(key, Promise.resolve(file));
    self.postMessage("judge");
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
  hasJudge,
  async knows(rules: RuleOptions, players: number): Promise<boolean> {
    return (await agent(NETWORK, rules, players)).suits(rules);
  },
  /** At the depth of a review, so that the two agree. */
  async explain(rules: RuleOptions, position: Position, roll: number): Promise<Explanation[]> {
    return (await agent(NETWORK, rules, position.pieces.length)).explain(position, roll, { rules });
  },
  async review(rules: RuleOptions, record: GameRecord | UnseededRecord): Promise<Review | undefined> {
    if (!(await hasJudge(rules, record.agents.length))) return undefined;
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
