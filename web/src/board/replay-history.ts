// A replay's place in the tab's history, by which a reload, Back and Forward find it again.

import { linked } from "./records.js";

const MOMENT_KEY = "ludo-rl.moment";
/** Firefox keeps 16 MB in an entry. Of a longer file, only the game that is shown outlives a reload. */
const MOST_CHARACTERS = 4_000_000;

export interface Visit {
  /** The text of each game of a file. */
  records: string[];
  /** The one that is shown, counted from 1. */
  number: number;
  /** For a game whose moves do not give its result. */
  result?: string;
}

/** Gives a replay an entry of its own, or with "replaceState" this one. */
export function noteReplay(visit: Visit, how: "pushState" | "replaceState"): void {
  const { records, number } = visit;
  const fits = records.reduce((sum, text) => sum + text.length, 0) <= MOST_CHARACTERS;
  const replay = fits ? visit : { records: [records[number - 1]], number: 1 };
  history[how]({ replay, id: Math.random() }, "", location.pathname);
}

/** Leaves a replay's entry behind, so that a reload finds the game and Back the replay. */
export function noteGame(): void {
  if (recallReplay()) history.pushState(null, "", location.pathname);
}

/** The replay of this entry: one that was noted, or one that a link leads to. */
export function recallReplay(): Visit | undefined {
  const line = linked("record");
  return line === undefined ? history.state?.replay : { records: [line], number: 1, result: linked("result") };
}

function entryId(): string {
  return String(history.state?.id ?? location.hash);
}

/** Browsers limit how often an entry may change, and a slider would pass that. So the moment is kept apart. */
export function noteMoment(rolls: number): void {
  try {
    sessionStorage.setItem(MOMENT_KEY, `${rolls} ${entryId()}`);
  } catch {
    // The replay then opens at its start.
  }
}

export function recallMoment(): number {
  const fromLink = Number(linked("rolls")) || 0;
  try {
    const [rolls, id] = sessionStorage.getItem(MOMENT_KEY)?.split(" ") ?? [];
    return id === entryId() ? Number(rolls) : fromLink;
  } catch {
    return fromLink;
  }
}
