// Wins and losses, by opponent, partner and player count.

import { byId, html } from "./dom.js";
import { dropped, FILE, seatName } from "./seats.js";
import { restore, store } from "./storage.js";

const KEY = "ludo-rl.tally";
const GAMES_REMEMBERED = 50;

interface Line {
  /** The opponents' names when the last game ended. */
  opponent: string;
  /** Only where files played: the seats, by key, since a name can change or be shared. */
  seats?: string[];
  /** Only for games in teams: the partner's seat, and its name when the last game ended. */
  partner?: { seat: string; name: string };
  players: number;
  wins: number;
  losses: number;
  hints: number;
}

interface Tally {
  lines: Line[];
  /** The ids of the latest games counted. */
  games: string[];
}

export interface Result {
  id: string;
  opponents: string[];
  partner?: string;
  players: number;
  won: boolean;
  hints: number;
}

function read(): Tally {
  const isLine = ({ opponent, seats = [], players, wins, losses, hints }: Line): boolean =>
    typeof opponent === "string" && Array.isArray(seats) && [players, wins, losses, hints].every(Number.isInteger);
  const parse = ({ lines, games = [] }: Record<string, unknown>): Tally => {
    if (Array.isArray(lines) && lines.every(isLine) && Array.isArray(games)) return { lines, games };
    throw new Error("its lines are not counts");
  };
  return restore(KEY, "tally", parse) ?? { lines: [], games: [] };
}

function label(seats: string[]): string {
  return seats.map(seatName).sort().join(" + ");
}

/** Counts a game, unless it has been counted before. */
export function countGame({ id, opponents, partner, players, won, hints }: Result): void {
  const { lines, games } = read();
  if (games.includes(id)) return;
  const distinct = [...new Set(opponents)].sort();
  const seats = distinct.some((seat) => seat.startsWith(FILE)) ? distinct : undefined;
  const names = {
    opponent: label(distinct),
    partner: partner ? { seat: partner, name: seatName(partner) } : undefined,
  };
  const empty: Line = { ...names, seats, players, wins: 0, losses: 0, hints: 0 };
  const keyOf = (line: Line): string => JSON.stringify([line.seats ?? line.opponent, line.partner?.seat, line.players]);
  const line = lines.find((known) => keyOf(known) === keyOf(empty)) ?? empty;
  Object.assign(line, names);
  line[won ? "wins" : "losses"] += 1;
  line.hints += hints;
  const counted = {
    lines: [line, ...lines.filter((other) => other !== line)],
    games: [id, ...games].slice(0, GAMES_REMEMBERED),
  };
  store(KEY, counted, "will not keep this result in your tally. Make room, and reload the page to count it.");
  showTally();
}

export function showTally(): void {
  const isGone = (seat: string): boolean => String(seat).startsWith(FILE) && !dropped.has(seat);
  const company = ({ opponent, seats, partner }: Line): string => {
    const opponents = seats && !seats.some(isGone) ? label(seats) : opponent;
    if (!partner) return opponents;
    return `${opponents}, with ${dropped.get(partner.seat)?.name ?? partner.name} as your partner`;
  };
  const cells = (line: Line): HTMLElement[] =>
    [company(line), line.players, line.wins, line.losses, line.hints].map((cell) => html("td", {}, String(cell)));
  const { lines } = read();
  byId("tally").replaceChildren(...lines.map((line) => html("tr", {}, ...cells(line))));
  byId("tally-card").hidden = lines.length === 0;
}
