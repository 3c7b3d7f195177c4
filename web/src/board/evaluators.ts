// Evaluator files dropped on the page. They are too large for localStorage, so IndexedDB keeps them.

import type { Ludo, RuleOptions } from "../index.js";
import { capitalised, NETWORK, PERSON } from "./game.js";
import { think } from "./thinker.js";

export interface Dropped {
  name: string;
  players: number;
  rules: RuleOptions;
}

/** By key: "file:" and the checksum. */
export const dropped = new Map<string, Dropped>();

export function seatName(seat: string): string {
  if (seat === PERSON) return "Person";
  return seat === NETWORK ? "Network" : (dropped.get(seat)?.name ?? capitalised(seat));
}

function done<T>(request: IDBRequest<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    request.onsuccess = (): void => resolve(request.result);
    request.onerror = (): void => reject(request.error);
  });
}

async function shelf(): Promise<IDBObjectStore> {
  const opening = indexedDB.open("ludo-rl", 1);
  opening.onupgradeneeded = (): unknown => opening.result.createObjectStore("evaluators");
  return (await done(opening)).transaction("evaluators", "readwrite").objectStore("evaluators");
}

async function offer(ludo: Ludo, name: string, bytes: ArrayBuffer): Promise<string> {
  const agent = ludo.evaluator(bytes);
  const key = `file:${agent.version}`;
  dropped.set(key, { name, players: agent.players ?? 2, rules: agent.rules });
  agent.free();
  await think("add", key, bytes);
  return key;
}

/** Checks a file, offers it as a player, and keeps it. Returns its key. */
export async function addEvaluator(ludo: Ludo, name: string, bytes: ArrayBuffer): Promise<string> {
  const key = await offer(ludo, name, bytes);
  // Without storage it still plays until the page is closed.
  await shelf()
    .then((store) => done(store.put({ name, bytes }, key)))
    .catch(() => undefined);
  return key;
}

/** Offers the kept files again. A game that needs one that is gone says so when it is restored. */
export async function restoreEvaluators(ludo: Ludo): Promise<void> {
  const kept = await shelf()
    .then((store) => done(store.getAll()))
    .catch(() => []);
  await Promise.allSettled(kept.map(async ({ name, bytes }) => offer(ludo, String(name), bytes)));
}
