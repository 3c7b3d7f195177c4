// What survives a reload: the game and the tally in localStorage.

import { byId, messageOf, notify, saveAs } from "./dom.js";

/** Earlier versions lack some keys, for which readers have defaults. */
const FORMAT_VERSION = 3;

/** Reads `key` through `parse`. What does not parse is set aside under another key, never dropped. */
export function restore<T>(key: string, what: string, parse: (stored: Record<string, unknown>) => T): T | undefined {
  const text = peek(key);
  if (text === null) return undefined;
  try {
    const stored = JSON.parse(text);
    if (![1, 2, FORMAT_VERSION].includes(stored?.format_version)) throw new Error("it is of an unknown version");
    return parse(stored);
  } catch (error) {
    const aside = `${key}.damaged.${Date.now()}`;
    const damage = `The saved ${what} is damaged (${messageOf(error)}).`;
    // First, since a full storage may have room for only one copy.
    localStorage.removeItem(key);
    const save = { label: "Download it", run: (): void => saveAs(`${aside}.json`, text) };
    if (write(aside, text)) notify(`${damage} It was set aside in this browser's storage as ${aside}.`);
    else notify(`${damage} This browser has no room to set it aside.`, save);
    return undefined;
  }
}

/** The text under `key`; `null` if there is none, or no storage. */
export function peek(key: string): string | null {
  try {
    return localStorage.getItem(key);
  } catch {
    return null;
  }
}

/** Returns whether it is kept. If not, the person is told of the `loss`, unless the caller has another way and gives none. */
export function store(key: string, value: object, loss?: string): boolean {
  const isKept = write(key, JSON.stringify({ format_version: FORMAT_VERSION, ...value }));
  // A notice that offers a way out is not pushed aside.
  if (!isKept && loss && byId("remedy").hidden) notify(`This browser's storage is full or switched off, so it ${loss}`);
  return isKept;
}

function write(key: string, text: string): boolean {
  try {
    localStorage.setItem(key, text);
    return true;
  } catch {
    return false;
  }
}
