// The list of recent games, each with a link to its replay and review.

import { byId, html, messageOf } from "../board/dom.js";
import { capitalised } from "../board/game.js";
import { replayFragment } from "../board/records.js";
import { playerName, taggedName } from "./names.js";
import { ownKey } from "./player.js";
import type { Player } from "./protocol.js";
import { ask } from "./server.js";
import { resultForReplay } from "./words.js";

interface RecentGame {
  ended_at: number;
  rules: string;
  counted: boolean;
  players: Player[];
  winners: number[];
  left: number[];
  record: string;
}

/** Raised for each request, so that a slow answer cannot add to a later list. */
let requests = 0;

function line({ ended_at, rules, counted, players, winners, left, record }: RecentGame): HTMLElement {
  const seat = (player: Player, number: number): (HTMLElement | string)[] => {
    const hasWon = winners.includes(number);
    const fate = hasWon ? " (won)" : left.includes(number) ? " (left)" : "";
    return [number === 0 ? "" : ", ", html(hasWon ? "b" : "span", {}, ...taggedName(player), fate)];
  };
  const time = new Date(1000 * ended_at).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
  const details = html("small", {}, `${capitalised(rules)} rules, ${time}${counted ? "" : ", not counted"}`);
  const result = resultForReplay(players.map(playerName), winners, left);
  const review = html("a", { href: `/static/${replayFragment(record, result)}` }, "Review");
  return html("li", {}, html("span", {}, ...players.flatMap(seat), details), review);
}

/** Shows the newest games, or adds those `before` a game's number. */
export async function showRecentGames(before?: number): Promise<void> {
  const request = ++requests;
  const query = new URLSearchParams({ own: String(byId<HTMLInputElement>("only-own").checked) });
  if (before !== undefined) query.set("before", String(before));
  try {
    const page = await ask<{ games: RecentGame[]; more: number | null }>(`/games.json?${query}`, { key: ownKey() });
    if (request !== requests) return;
    if (before === undefined) byId("games").replaceChildren();
    byId("games").append(...page.games.map(line));
    byId("games-note").textContent = byId("games").childElementCount === 0 ? "No game has ended yet." : "";
    byId("more").hidden = page.more === null;
    byId("more").onclick = (): unknown => showRecentGames(page.more ?? undefined);
  } catch (error) {
    byId("games-note").textContent = `The games could not be loaded: ${messageOf(error)}.`;
  }
}
