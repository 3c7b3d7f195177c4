// What survives a reload: the game and the tally in localStorage.

import { messageOf, notify } from "./dom.js";

/** Version 1 lacks some keys, for which readers have defaults. */
const FORMAT_VERSION = 2;

/** Reads `key` through `parse`. What does not parse is set aside under another key, never dropped. */
export function restore<T>(key: string, what: string, parse: (stored: Record<string, unknown>) => T): T | undefined {
  let text: string | null = null;
  try {
    text = localStorage.getItem(key);
    if (text === null) return undefined;
    const stored = JSON.parse(text);
    if (![1, FORMAT_VERSION].includes(stored?.format_version)) throw new Error("it is of an unknown version");
    return parse(stored);
  } catch (error) {
    if (text === null) return undefined;
    const aside = `${key}.damaged.${Date.now()}`;
    if (write(aside, text)) {
      localStorage.removeItem(key);
      notify(
        `The saved ${what} is damaged (${messageOf(error)}). It was set aside in this browser's storage as ${aside}.`,
      );
    }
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

/** Returns whether it is kept. If not, the person is told, unless the caller `isQuiet` and has another way. */
export function store(key: string, value: object, { isQuiet = false } = {}): boolean {
  return write(key, JSON.stringify({ format_version: FORMAT_VERSION, ...value }), isQuiet);
}

function write(key: string, text: string, isQuiet = false): boolean {
  try {
    localStorage.setItem(key, text);
    return true;
  } catch (error) {
    if (!isQuiet) notify(`This browser will not keep the game (${messageOf(error)}). Download it to keep it.`);
    return false;
  }
}
