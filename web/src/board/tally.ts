// Wins and losses, by opponent and player count.

import { byId, html } from "./dom.js";
import { restore, store } from "./storage.js";

const KEY = "ludo-rl.tally";

interface Line {
  opponent: string;
  players: number;
  wins: number;
  losses: number;
  hints: number;
}

function read(): Line[] {
  const isLine = (line: Line): boolean =>
    typeof line.opponent === "string" && [line.players, line.wins, line.losses, line.hints].every(Number.isInteger);
  const parse = ({ lines }: Record<string, unknown>): Line[] => {
    if (Array.isArray(lines) && lines.every(isLine)) return lines;
    throw new Error("its lines are not counts");
  };
  return restore(KEY, "tally", parse) ?? [];
}

export function countGame(opponent: string, players: number, won: boolean, hints: number): void {
  const lines = read();
  const line = lines.find((line) => line.opponent === opponent && line.players === players) ?? {
    opponent,
    players,
    wins: 0,
    losses: 0,
    hints: 0,
  };
  line[won ? "wins" : "losses"] += 1;
  line.hints += hints;
  store(KEY, { lines: [line, ...lines.filter((other) => other !== line)] });
  showTally();
}

export function showTally(): void {
  const cells = ({ opponent, players, wins, losses, hints }: Line): HTMLElement[] =>
    [opponent, players, wins, losses, hints].map((cell) => html("td", {}, String(cell)));
  const lines = read();
  byId("tally").replaceChildren(...lines.map((line) => html("tr", {}, ...cells(line))));
  byId("tally-card").hidden = lines.length === 0;
}
