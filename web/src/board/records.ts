// Record files in and out.

import type { GameRecord, Ludo } from "../index.js";
import { html, messageOf } from "./dom.js";
import { dropped } from "./evaluators.js";
import type { Game } from "./game.js";

export function downloadRecord(ludo: Ludo, game: Game): void {
  const agents = game.seats.map((seat) => dropped.get(seat)?.name ?? seat);
  const href = URL.createObjectURL(
    new Blob([`${ludo.writeRecord({ ...game.record, agents })}\n`], { type: "application/jsonl" }),
  );
  html("a", { href, download: `ludo-${game.seed}.jsonl` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** The file as text, whether it is UTF-8 or UTF-16; `undefined` if it does not start like a record. */
export function recordText(bytes: ArrayBuffer): string | undefined {
  const start = bytes.slice(0, 400);
  const encoding = ["utf-8", "utf-16le", "utf-16be"].find((name) =>
    /^\s*\{\s*"/.test(new TextDecoder(name).decode(start)),
  );
  return encoding && new TextDecoder(encoding).decode(bytes);
}

/** The first game of a record file, and how many lines of games it has. */
export function firstRecord(ludo: Ludo, text: string): [GameRecord, number] {
  const lines = text.split(/\r\n|\n|\r/).map((line) => line.trim());
  const first = lines.findIndex((line) => line !== "");
  try {
    return [ludo.readRecord(lines[first]), lines.filter((line) => line !== "").length];
  } catch (error) {
    throw new Error(`line ${first + 1}: ${messageOf(error)}`);
  }
}
