// What this browser remembers of one table.

import { restore, store } from "../board/storage.js";
import { storedText } from "./player.js";

/** The server's word on its die, as this browser first saw it. */
export interface Pledge {
  secretHash: string;
  /** The number of the first roll that the secret makes. */
  firstRoll: number;
  /** How many rolls were known by then. */
  rollsKnown: number;
}

export interface Visit {
  /** Only if the seat is not under the player's usual key. */
  key?: string;
  pledge?: Pledge;
}

function readPledge(stored: unknown): Pledge {
  const { secretHash, firstRoll, rollsKnown } = stored as Record<string, unknown>;
  return { secretHash: storedText(secretHash), firstRoll: Number(firstRoll), rollsKnown: Number(rollsKnown) };
}

export function recallVisit(table: string): Visit {
  const read = ({ key, pledge }: Record<string, unknown>): Visit => ({
    key: key === undefined ? undefined : storedText(key),
    pledge: pledge === undefined ? undefined : readPledge(pledge),
  });
  return restore(`ludo-rl.online.table.${table}`, "seat", read) ?? history.state?.visit ?? {};
}

export function keepVisit(table: string, visit: Visit): void {
  const isStored = store(`ludo-rl.online.table.${table}`, visit);
  if (!isStored) history.replaceState({ ...history.state, visit }, "");
}
