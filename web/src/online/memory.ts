// What this browser remembers: the secret by which each table knows it again, and the person's name.

import { restore, store } from "../board/storage.js";

const NAME = "ludo-rl.online.name";

export interface Visit {
  key: string;
  /** As the server first gave it. */
  seedHash?: string;
}

export function newKey(): string {
  return Array.from(crypto.getRandomValues(new Uint8Array(16)), (byte) => byte.toString(16).padStart(2, "0")).join("");
}

function text(value: unknown): string {
  if (typeof value !== "string") throw new Error("it holds no text");
  return value;
}

export function recallVisit(table: string): Visit {
  const read = ({ key, seedHash }: Record<string, unknown>): Visit => ({
    key: text(key),
    seedHash: seedHash === undefined ? undefined : text(seedHash),
  });
  return restore(`ludo-rl.online.table.${table}`, "seat", read) ?? { key: newKey() };
}

export function keepVisit(table: string, visit: Visit): void {
  store(`ludo-rl.online.table.${table}`, visit);
}

export function recallName(): string {
  return restore(NAME, "name", ({ name }) => text(name)) ?? "";
}

export function keepName(name: string): void {
  store(NAME, { name });
}
