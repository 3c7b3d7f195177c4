// The page of everyone's results.

import { byId, html, messageOf, percent } from "../board/dom.js";
import { capitalised } from "../board/game.js";
import { opponentsInWords, playerName, taggedName } from "./names.js";
import { bindKeyCard, showOwnTables } from "./own.js";
import { carryKeyAcrossLinks, followPrivateLink } from "./player.js";
import type { Player } from "./protocol.js";
import { showRecentGames } from "./recent-games.js";
import { ask } from "./server.js";

interface Estimate {
  value: number;
  interval: [number, number];
}

interface Row {
  game: string;
  player: Player | null;
  opponents: Player[];
  partner: Player | null;
  games: number;
  left: number;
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

function line(row: Row): HTMLElement {
  const { player, opponents, partner, games, left, broken_off, win_rate, luck_adjusted, error_rate } = row;
  const name = player ? html("span", {}, ...taggedName(player)) : html("b", {}, "All people");
  const company = `${partner ? `with ${playerName(partner)}, ` : ""}against ${opponentsInWords(opponents)}`;
  const unplayed = [...(left > 0 ? [`left ${left}`] : []), ...(broken_off > 0 ? [`+${broken_off} broken off`] : [])];
  return html(
    "tr",
    {},
    cell(name, company),
    cell(String(games), unplayed.join(", ")),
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

followPrivateLink();
carryKeyAcrossLinks();
bindKeyCard("/");
showOwnTables();
showRecentGames();
byId("only-own").onchange = (): unknown => showRecentGames();
try {
  const { games, rows, damaged } = await ask<{ games: number; rows: Row[]; damaged: number[] }>("/results.json");
  byId("damaged").textContent = damaged.length > 0 ? `Damaged games that are left out: ${damaged.length}.` : "";
  byId("status").textContent = `Results of ${games} counted ${games === 1 ? "game" : "games"}`;
  byId("results").replaceChildren(...[...new Set(rows.map((row) => row.game))].map((game) => card(game, rows)));
} catch (error) {
  byId("status").textContent = `The results could not be loaded: ${messageOf(error)}.`;
}
