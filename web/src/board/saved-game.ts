// The game in progress, kept across reloads. Only one tab plays it at a time.

import type { GameRecord } from "../index.js";
import type { Engine } from "./engine.js";
import { Game, PERSON } from "./game.js";
import { COMPUTERS, FILE, savedNames, seatName } from "./seats.js";
import { peek, restore, store } from "./storage.js";

const KEY = "ludo-rl.game";

/** A game, and what is kept beside its record. */
export interface Sitting {
  game: Game;
  /** By which the tally knows it. */
  id: string;
  /** Whether the person to move has seen the roll. */
  rolled: boolean;
  hints: number;
  /** The numbers of the rolls whose hints are among those, so that none counts twice. */
  hinted: number[];
  /** The numbers of the rolls that a person played by hand. */
  byHand: number[];
  /** Whether it is in the tally, and with which result if that is known. */
  counted: boolean | "won" | "lost";
  fast: boolean;
}

const randomId = (): string => Math.random().toString(36).slice(2);
/** Saved with the game, so that even an unchanged game tells the other tabs who has taken over. */
const TAB = randomId();
let lastSeen: string | null = null;

export function newSitting(engine: Engine, record: GameRecord, fast: boolean): Sitting {
  const game = new Game(engine, engine.ludo.readGame(record));
  return { game, id: randomId(), rolled: false, hints: 0, hinted: [], byHand: [], counted: false, fast };
}

function parse(engine: Engine, saved: Record<string, unknown>): Sitting {
  const record = saved.game as GameRecord;
  if (typeof record?.seed !== "number") throw new Error("it has no seed");
  const { game } = newSitting(engine, record, false);
  const unknown = game.seats.find((seat) => ![PERSON, ...COMPUTERS].includes(seat) && !seat.startsWith(FILE));
  if (unknown !== undefined) throw new Error(`it has the unknown player ${unknown}`);
  for (const [key, name] of Object.entries(saved.names ?? {})) savedNames.set(key, String(name));
  const byPeople = [...record.moves.keys()].filter((number) => game.seats[game.positions[number].turn] === PERSON);
  const { byHand } = saved;
  return {
    game,
    id: String(saved.id ?? `seed ${record.seed}`),
    rolled: saved.rolled === true,
    hints: Number.isInteger(saved.hints) ? Number(saved.hints) : 0,
    hinted: Array.isArray(saved.hinted) ? saved.hinted : [],
    byHand: byPeople.filter((number) => (Array.isArray(byHand) ? byHand.includes(number) : game.isChoice(number))),
    counted: saved.counted === "won" || saved.counted === "lost" ? saved.counted : saved.counted === true,
    fast: saved.fast === true,
  };
}

/** The saved game, which this tab then has the right to go on with. */
export function loadSitting(engine: Engine): Sitting | undefined {
  const sitting = restore(KEY, "game", (saved) => parse(engine, saved));
  claimSaved();
  return sitting;
}

/** The saved game, if it can be read, with no claim to it. */
export function peekGame(engine: Engine): Game | undefined {
  try {
    return parse(engine, JSON.parse(peek(KEY) ?? "")).game;
  } catch {
    return undefined;
  }
}

/** Lets this tab replace whatever is saved. */
export function claimSaved(): void {
  lastSeen = peek(KEY);
}

/** Whether another tab has saved a game since this one did. */
export function isTakenOver(): boolean {
  const now = peek(KEY);
  return now !== null && now !== lastSeen;
}

/** Saves it, unless another tab has taken over. Returns whether this tab may go on. */
export function saveSitting({ game, ...rest }: Sitting): boolean {
  if (isTakenOver()) return false;
  const names = Object.fromEntries(
    game.seats.filter((seat) => seat.startsWith(FILE)).map((key) => [key, seatName(key)]),
  );
  store(KEY, { game: game.played.record, ...rest, names, tab: TAB }, "will not keep the game. Download it to keep it.");
  claimSaved();
  return true;
}
