// What a person must not miss, which stands beside the board since the log may be out of sight.

import type { Game } from "./game.js";
import { waysOf } from "./ways.js";

const MOST_NEWS = 3;
/** In a game that nobody plays by hand, an old capture must give way in the end. */
const MOST_SORTED = 8;

/**
 * The rolls from number `since` on in which something happened: captures first, and the latest first. The pass of a seat that `isWatched` is
 * among them until that seat has a later roll, which the side to move has if it `hasRolled`.
 */
export function newsSince(
  game: Game,
  since: number,
  isWatched: (seat: number) => boolean,
  hasRolled: boolean,
): string[] {
  const haveRolledSince = new Set(hasRolled ? [game.played.position.turn] : []);
  const news = [];
  for (let number = game.length - 1; number >= since; number--) {
    const seat = game.positions[number].turn;
    const { piece, is_news } = game.accountOf(number);
    if (is_news || (piece === null && isWatched(seat) && !haveRolledSince.has(seat))) news.push(number);
    haveRolledSince.add(seat);
  }
  const captures = (number: number): number => Number(waysOf(game, number).some(({ kind }) => kind === "captured"));
  const latest = news.slice(0, MOST_SORTED).sort((a, b) => captures(b) - captures(a));
  return latest.slice(0, MOST_NEWS).map((number) => game.story(number));
}
