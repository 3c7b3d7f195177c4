// Record files in and out.

import type { Ludo } from "../index.js";
import { messageOf, saveAs } from "./dom.js";
import type { Engine } from "./engine.js";
import { Game } from "./game.js";
import { FILE, seatName } from "./seats.js";

/** A file whose first so many games are unreadable is refused. */
const MOST_BAD_AT_FIRST = 20;

export function downloadRecord(ludo: Ludo, game: Game): void {
  const { record } = game.played;
  const agents = game.seats.map((seat) => (seat.startsWith(FILE) ? seatName(seat) : seat));
  downloadLine(ludo.writeRecord({ ...record, agents }), "seed" in record ? record.seed : "game");
}

/** Saves a record's line as a file. */
export function downloadLine(line: string, label: string | number): void {
  saveAs(`ludo-${label}.jsonl`, `${line}\n`);
}

/**
 * The end of a link that opens the board on the replay of a record's `line`, after so many `rolls`. It takes a `result` if
 * the moves do not give it.
 */
export function replayFragment(line: string, result?: string, rolls = 0): string {
  const parts = { record: line, ...(result && { result }), ...(rolls > 0 && { rolls: String(rolls) }) };
  return `#${new URLSearchParams(parts)}`;
}

/** What this page's address holds of a replay, if anything. */
export function linked(part: "record" | "result" | "rolls"): string | undefined {
  return new URLSearchParams(location.hash.slice(1)).get(part) ?? undefined;
}

/** The text of each JSON value in a row of them, and then of what is left. */
function jsonValues(text: string): string[] {
  const values = [];
  let start = 0;
  let depth = 0;
  for (const { 0: token, index } of text.matchAll(/"(?:[^"\\]|\\.)*"|[[\]{}]/g)) {
    depth += Number(token === "[" || token === "{") - Number(token === "]" || token === "}");
    if (depth > 0 || token.startsWith('"')) continue;
    values.push(text.slice(start, index + 1));
    start = index + 1;
  }
  return [...values, text.slice(start)].map((value) => value.trim()).filter((value) => value !== "");
}

/** The text of each game: a file has one a line, or has records or lists of them that a tool has laid out. */
export function splitRecords(text: string): string[] {
  const lines = text.split(/[\r\n]+/).filter((line) => line.trim() !== "");
  const isLaidOut = /^\s*(\[|\{\s*$)/.test(lines[0]) || /^[ \t]/.test(lines[1] ?? "");
  if (!isLaidOut) return lines.map((line) => line.trim());
  return jsonValues(text).flatMap((value) => {
    try {
      return [JSON.parse(value)].flat().map((record) => JSON.stringify(record));
    } catch {
      // Reading it as a game will name its fault.
      return value;
    }
  });
}

/** Game `number` of `records`, counted from 1. */
export function readGame(engine: Engine, records: string[], number: number): Game {
  try {
    return new Game(engine, engine.ludo.readGame(records[number - 1]));
  } catch (error) {
    throw new Error(`game ${number}: ${messageOf(error)}`);
  }
}

/** The first game of `records` that can be read, and if it is not the first of all, that one's `fault`. */
export function firstReadable(engine: Engine, records: string[]): { number: number; game: Game; fault?: string } {
  let fault: string | undefined;
  for (let number = 1; number <= Math.min(records.length, MOST_BAD_AT_FIRST); number++) {
    try {
      return { number, game: readGame(engine, records, number), fault };
    } catch (error) {
      fault ??= messageOf(error);
    }
  }
  throw new Error(fault);
}
