// Record files in and out.

import type { Ludo } from "../index.js";
import { html, messageOf } from "./dom.js";
import { Game } from "./game.js";
import { dropped } from "./seats.js";

export function downloadRecord(ludo: Ludo, game: Game): void {
  const { record } = game.played;
  const agents = game.seats.map((seat) => dropped.get(seat)?.name ?? seat);
  downloadLine(ludo.writeRecord({ ...record, agents }), "seed" in record ? record.seed : "game");
}

/** Saves a record's line as a file. */
export function downloadLine(line: string, label: string | number): void {
  const href = URL.createObjectURL(new Blob([`${line}\n`], { type: "application/jsonl" }));
  html("a", { href, download: `ludo-${label}.jsonl` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** The end of a link that opens the board on the replay of a record's `line`, with a `result` if its moves do not give it. */
export function replayFragment(line: string, result?: string): string {
  return `#${new URLSearchParams({ record: line, ...(result && { result }) })}`;
}

/** What this page's address holds of a replay, if anything. */
export function linked(part: "record" | "result"): string | undefined {
  return new URLSearchParams(location.hash.slice(1)).get(part) ?? undefined;
}

/** The file as text, whether it is UTF-8 or UTF-16; `undefined` if it does not start like a record. */
export function recordText(bytes: ArrayBuffer): string | undefined {
  const start = bytes.slice(0, 400);
  const encoding = ["utf-8", "utf-16le", "utf-16be"].find((name) =>
    /^\s*\[?\s*\{\s*"/.test(new TextDecoder(name).decode(start)),
  );
  return encoding && new TextDecoder(encoding).decode(bytes);
}

/** The text of each game: a file has one a line, or is one JSON value that a tool has laid out. */
export function splitRecords(text: string): string[] {
  try {
    return [JSON.parse(text)].flat().map((record) => JSON.stringify(record));
  } catch {
    return text
      .split(/[\r\n]+/)
      .map((line) => line.trim())
      .filter((line) => line !== "");
  }
}

/** Game `number` of `records`, counted from 1. */
export function readGame(ludo: Ludo, records: string[], number: number): Game {
  try {
    return new Game(ludo, ludo.readGame(records[number - 1]));
  } catch (error) {
    throw new Error(`game ${number}: ${messageOf(error)}`);
  }
}
