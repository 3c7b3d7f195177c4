// The page of everyone's results.

import { byId, html, messageOf, percent } from "../board/dom.js";
import { capitalised } from "../board/game.js";

interface Estimate {
  value: number;
  interval: [number, number];
}

interface Row {
  game: string;
  player: { kind: string; name: string } | null;
  against: string;
  games: number;
  broken_off: number;
  win_rate: Estimate | null;
  luck_adjusted: Estimate | null;
  error_rate: Estimate | null;
}

const COLUMNS = ["Player", "Games", "Won", "Luck-adjusted", "Lost a choice"];

function cell(main: Node | string, detail: string): HTMLElement {
  return html("td", {}, main, html("small", {}, detail));
}

function figure(estimate: Estimate | null, show: (share: number) => string): HTMLElement {
  if (estimate === null) return cell("–", "");
  return cell(
    show(estimate.value),
    estimate.interval
      .map((bound) => show(bound))
      .join("–")
      .replace("%–", "–"),
  );
}

function line({ player, against, games, broken_off, win_rate, luck_adjusted, error_rate }: Row): HTMLElement {
  const name = player ? html("bdi", {}, player.name) : html("b", {}, "All people");
  return html(
    "tr",
    {},
    cell(name, `${player ? `${player.kind}, ` : ""}against ${against}`),
    cell(String(games), broken_off > 0 ? `+${broken_off} broken off` : ""),
    figure(win_rate, percent),
    figure(luck_adjusted, percent),
    figure(error_rate, (share) => (100 * share).toFixed(2)),
  );
}

function card(game: string, rows: Row[]): HTMLElement {
  const header = html("thead", {}, html("tr", {}, ...COLUMNS.map((title) => html("th", {}, title))));
  const body = html("tbody", {}, ...rows.filter((row) => row.game === game).map(line));
  return html("section", { class: "card" }, html("h2", {}, capitalised(game)), html("table", {}, header, body));
}

try {
  const answer: { games: number; rows?: Row[]; message?: string } = await (await fetch("/results.json")).json();
  const { games, rows, message } = answer;
  if (rows === undefined) throw new Error(message);
  byId("status").textContent = `Results of ${games} counted ${games === 1 ? "game" : "games"}`;
  byId("results").replaceChildren(...[...new Set(rows.map((row) => row.game))].map((game) => card(game, rows)));
} catch (error) {
  byId("status").textContent = `The results could not be loaded: ${messageOf(error)}.`;
}
