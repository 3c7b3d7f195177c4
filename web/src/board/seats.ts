// What can sit in a seat, and what it is called.

import { LEVELS, type RuleOptions } from "../index.js";
import { capitalised, NETWORK, PERSON } from "./game.js";

export interface Dropped {
  name: string;
  players: number;
  /** Whether it was trained for these rules, and whether it can play them at all. */
  suits: (rules: RuleOptions) => boolean;
  knowsBoard: (rules: RuleOptions) => boolean;
  rules: RuleOptions;
}

/** An evaluator file's key is this and its checksum. */
export const FILE = "file:";

/** The evaluator files on offer, by key. */
export const dropped = new Map<string, Dropped>();

/** The names that a saved game has for its files, which may be gone. */
export const savedNames = new Map<string, string>();

/** A seat at an online table that a program takes. */
export const BOT = "bot";

/** The network below its full strength, weakest first. */
export const SKILLS = [1, 2, 3, 4, 5, 6, 7, 8, 9].map((skill) => `${NETWORK}:skill=${skill}`);
export const COMPUTERS = [...LEVELS, ...SKILLS, NETWORK];

export function seatName(seat: string): string {
  if (seat === PERSON || seat === "person") return "Person";
  if (seat === BOT) return "Remote bot";
  // As an online table names them.
  if (seat.startsWith("person:")) return seat.slice("person:".length);
  if (seat.startsWith("bot:")) return `${seat.slice("bot:".length)}, a bot`;
  if (seat === NETWORK) return "Network";
  if (SKILLS.includes(seat)) return `Skill ${SKILLS.indexOf(seat) + 1}`;
  if (seat.startsWith(FILE)) return dropped.get(seat)?.name ?? savedNames.get(seat) ?? seat.slice(FILE.length);
  return COMPUTERS.includes(seat) ? capitalised(seat) : seat;
}
