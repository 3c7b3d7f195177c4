// A table's terms, its waits and its result, in English.

import { capitalised, type Game } from "../board/game.js";
import { PLACES, who } from "../board/words.js";
import { listed } from "./names.js";
import type { Company, Ending, Snapshot } from "./protocol.js";

function duration(seconds: number): string {
  const [count, unit] = seconds % 60 === 0 ? [seconds / 60, "minute"] : [seconds, "second"];
  return new Intl.NumberFormat("en-GB", { style: "unit", unit, unitDisplay: "long" }).format(count);
}

export function terms(game: Game, snapshot: Snapshot): string[] {
  const { rules, counted, password, move_seconds } = snapshot;
  const team = (seat: number): string => `${game.colour(seat)} and ${game.colour(seat + 2)}`;
  const pieces = `${rules.pieces} ${rules.pieces === 1 ? "piece" : "pieces"} a side`;
  return [
    `There ${rules.pieces === 1 ? "is" : "are"} ${pieces}.`,
    ...(rules.play_on ? ["The others play on for places."] : []),
    ...(rules.teams ? [`Teams: ${team(0)} against ${team(1)}.`] : []),
    `A move may take ${duration(move_seconds)}. Then the server moves for you until you are back. You lose if it finishes for you, or makes most of your choices.`,
    counted ? "This game counts, so it has no hints. Leaving it is a loss." : "This game does not count.",
    ...(password ? ["This table has a password, so the results name nobody from it."] : []),
  ];
}

/** For whom the server is moving. */
export function absences(game: Game, { seats }: Company, ownSeat: number): string[] {
  return seats.flatMap(({ away, resigned }, seat) => {
    if (!away) return [];
    if (game.places().includes(seat))
      return `${who(game, seat)} was away when their pieces came home, and so comes last.`;
    if (seat !== ownSeat)
      return `${who(game, seat)} ${resigned ? "has left" : "is out of time"}; the server moves for them.`;
    return resigned ? "You have resigned." : "Your time ran out, so the server moves for you. Come back, or you lose.";
  });
}

export function result(game: Game, { winners }: Ending): string {
  if (winners.length === 0) return "Everyone has left, so nobody wins";
  if (winners.length === 1) return `${who(game, winners[0])} wins!`;
  return `${capitalised(listed(winners.map((seat) => game.colour(seat))))} win!`;
}

/** What a replay must say at its end, where the moves alone would not. */
export function resultForReplay(names: string[], winners: number[], left: number[]): string | undefined {
  const named = (seats: number[]): string => listed(seats.map((seat) => names[seat]));
  if (left.length === 0) return undefined;
  return capitalised(`${winners.length === 0 ? "nobody" : named(winners)} won; ${named(left)} left`);
}

export function closingNotes(game: Game, { finishing_order, winners, left, counted }: Ending): string[] {
  const notes = [];
  if (game.rules.play_on && game.seats.length > 2) {
    notes.push(finishing_order.map((seat, place) => `${PLACES[place]}: ${who(game, seat)}`).join(", "));
  }
  if (left.length > 0) notes.push(`${listed(left.map((seat) => who(game, seat)))} lost by leaving.`);
  const firstHome = game.winners();
  if (firstHome.length > 0 && winners.length > 0 && !firstHome.includes(winners[0])) {
    notes.push("The server's moves for them finished first, so the win goes to the best of those who stayed.");
  }
  return [...notes, counted ? "This game is in the results." : "This game does not count."];
}
