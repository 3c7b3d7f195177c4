// The review of a game: each side's totals, and the worst moves.

import type { Mistake, Review } from "../index.js";
import { byId, html, percent } from "./dom.js";
import { capitalised, type Game } from "./game.js";
import { isPerson } from "./seats.js";
import { points, who } from "./words.js";

const WORST_SHOWN = 4;
/** Less than this would be shown as nothing. */
const LEAST_SHOWN = 0.0005;

/** A button for each of the worst moves of the people, or of all if none plays. */
export function mistakeButtons(game: Game, review: Review, onOpen: (number: number) => void): HTMLElement[] {
  const matters = ({ seat, lost }: Mistake): boolean =>
    lost >= LEAST_SHOWN && (isPerson(game.seats[seat]) || !game.seats.some(isPerson));
  const button = ({ number, seat, roll, played, best, lost }: Mistake): HTMLElement => {
    const made = html(
      "button",
      { type: "button", class: "mistake" },
      html("span", {}, `${capitalised(game.colour(seat))}'s ${roll} at roll ${number + 1}`),
      html("span", { class: "value" }, `−${points(lost)}`),
      html("small", {}, `piece ${played + 1}, not ${best + 1}`),
    );
    made.onclick = (): void => onOpen(number);
    return made;
  };
  return review.mistakes.filter(matters).slice(0, WORST_SHOWN).map(button);
}

/** Fills the review's card, or without a review hides it. */
export function showReview(game: Game, review: Review | undefined, onOpen: (number: number) => void): void {
  byId("review-card").hidden = review === undefined;
  if (review === undefined) return;
  const rows = review.sides.map(({ accuracy, mistakes, choices, luck }, seat) => {
    const cells = [
      who(game, seat),
      percent(accuracy),
      `${mistakes} of ${choices}`,
      (luck < 0 ? "−" : "+") + points(Math.abs(luck)),
    ];
    return html("tr", {}, ...cells.map((cell) => html("td", {}, cell)));
  });
  byId("review").replaceChildren(...rows);
  byId("worst").replaceChildren(...mistakeButtons(game, review, onOpen));
}
