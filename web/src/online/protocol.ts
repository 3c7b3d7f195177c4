// What the server sends. docs/online-protocol.md describes it.

import type { RuleOptions } from "../index.js";

export interface Seat {
  kind: "person" | "bot" | "agent";
  /** `null` while the seat is open. */
  name: string | null;
  connected: boolean;
  away: boolean;
}

export interface Company {
  type: "company";
  host: string | null;
  seats: Seat[];
  watchers: string[];
}

/** The roll on the board. */
export type Next = { seat: number; roll: number } | null;

export interface Ending {
  type: "ending";
  counted: boolean;
  seed: number;
  salt: string;
  record: string;
}

export interface Snapshot {
  type: "snapshot";
  you: string;
  rules: RuleOptions;
  counted: boolean;
  seed_hash: string;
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
