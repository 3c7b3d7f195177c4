// Sides and results in English.

import { capitalised, type Game } from "./game.js";
import { seatName } from "./seats.js";

export const PLACES = ["1st", "2nd", "3rd", "4th", "5th", "6th"];

export function who(game: Game, seat: number): string {
  const colour = capitalised(game.colour(seat));
  return game.seats[seat] === game.colour(seat) ? colour : `${colour} (${seatName(game.seats[seat])})`;
}

export function resultOnBoard(game: Game): string {
  const winners = game.winners();
  if (winners.length === 1) return `${who(game, winners[0])} wins!`;
  return `${capitalised(winners.map((seat) => game.colour(seat)).join(" and "))} win!`;
}

/** Who has finished after `rolls` rolls, where the others play on. */
export function standings(game: Game, rolls: number, unplaced: number[]): string[] {
  const finished = game.rules.play_on && game.seats.length > 2 ? game.places(rolls) : [];
  const places = finished.filter((seat) => !unplaced.includes(seat));
  return places.length === 0 ? [] : [places.map((seat, place) => `${PLACES[place]}: ${who(game, seat)}`).join(", ")];
}

/** Win chance in hundredths. */
export function points(chance: number): string {
  return (100 * chance).toFixed(1);
}
