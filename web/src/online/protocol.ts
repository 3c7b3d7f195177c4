// What the server sends. docs/online-protocol.md describes it.

import type { RuleOptions } from "../index.js";

export const PROTOCOL_VERSION = 2;

/** What a reader may know of a player. */
export interface Player {
  kind: "person" | "bot" | "agent";
  /** `null` for an open seat, and for someone who is not named in public. */
  name: string | null;
  tag: string | null;
}

export interface Seat extends Player {
  connected: boolean;
  awaited: boolean;
  away: boolean;
  resigned: boolean;
  can_claim: boolean;
  time_left_ms: number | null;
}

export interface Company {
  type: "company";
  host: string | null;
  seats: Seat[];
  watchers: string[];
  next_table: string | null;
}

/** The roll on the board. */
export type Next = { seat: number; roll: number; time_left_ms: number | null } | null;

export interface Ending {
  type: "ending";
  finishing_order: number[];
  winners: number[];
  left: number[];
  counted: boolean;
  secret: string;
  record: string;
}

export interface Snapshot {
  type: "snapshot";
  protocol: number;
  you: string;
  rules: RuleOptions;
  rules_name: string;
  counted: boolean;
  password: boolean;
  move_seconds: number;
  secret_hash: string;
  first_secret_roll: number;
  company: Company;
  game: { starter: number; rolls: number[]; moves: (number | null)[]; next: Next } | null;
  ending: Ending | null;
}

export interface Moved {
  type: "move";
  number: number;
  roll: number;
  piece: number | null;
  next: Next;
}

export interface Refusal {
  type: "error";
  code: string;
  message: string;
}

/** The engine protocol's request, which has no type. */
export interface Choose {
  type: undefined;
  id: number;
}

export type TableEvent = Snapshot | Company | Moved | Ending | Choose | Refusal | { type: "heartbeat" };

/** The answer to `Choose`. */
export interface Answer {
  id: number;
  piece: number;
}
