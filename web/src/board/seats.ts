// What can sit in a seat, and what it is called.

import { LEVELS, type RuleOptions } from "../index.js";
import { capitalised, NETWORK, PERSON } from "./game.js";

export interface Dropped {
  name: string;
  players: number;
  suits: (rules: RuleOptions) => boolean;
  rules: RuleOptions;
}

/** The evaluator files on offer, by key: "file:" and the checksum. */
export const dropped = new Map<string, Dropped>();

/** A seat at an online table that a program takes. */
export const BOT = "bot";

/** The network below its full strength, weakest first. */
export const SKILLS = [1, 2, 3, 4, 5, 6, 7, 8, 9].map((skill) => `${NETWORK}:skill=${skill}`);
export const COMPUTERS = [...LEVELS, ...SKILLS, NETWORK];

export function isPerson(seat: string): boolean {
  return seat === PERSON || seat === "person" || seat.startsWith("person:");
}

export function seatName(seat: string): string {
  if (seat === PERSON || seat === "person") return "Person";
  if (seat === BOT) return "Remote bot";
  // As an online table names them.
  if (seat.startsWith("person:")) return seat.slice("person:".length);
  if (seat.startsWith("bot:")) return `${seat.slice("bot:".length)}, a bot`;
  if (seat === NETWORK) return "Network";
  if (SKILLS.includes(seat)) return `Skill ${SKILLS.indexOf(seat) + 1}`;
  return dropped.get(seat)?.name ?? (COMPUTERS.includes(seat) ? capitalised(seat) : seat);
}
