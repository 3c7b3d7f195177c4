// The review of a game: each side's totals, and the worst moves.

import type { Mistake, Review } from "../index.js";
import { byId, html, percent } from "./dom.js";
import { type Game, isPerson } from "./game.js";
import { points, who } from "./words.js";

const WORST_SHOWN = 4;
/** Less than this would be shown as nothing. */
const LEAST_SHOWN = 0.0005;
/** A mistake of this size is marked, even if it is not among the worst. */
const NOTABLE = 0.01;

/** The mistakes of the people, or of all if none plays, that are worth a look. The worst comes first. */
export function notableMistakes(game: Game, review?: Review): Mistake[] {
  const matters = ({ seat, lost }: Mistake): boolean =>
    lost >= LEAST_SHOWN && (isPerson(game.seats[seat]) || !game.seats.some(isPerson));
  return (review?.mistakes ?? []).filter(matters).filter(({ lost }, rank) => rank < WORST_SHOWN || lost >= NOTABLE);
}

/** A button for each of the worst of them. */
export function mistakeButtons(game: Game, review: Review, onOpen: (number: number) => void): HTMLElement[] {
  const button = ({ number, seat, roll, played, best, lost }: Mistake): HTMLElement => {
    const made = html(
      "button",
      { type: "button", class: "mistake" },
      html("span", { class: "action" }, `Roll ${number + 1}: ${game.colour(seat)}'s ${roll} `),
      html("span", { class: "value" }, `−${points(lost)} points `),
      html("small", {}, `Piece ${played + 1} moved, but piece ${best + 1} was better.`),
    );
    made.onclick = (): void => onOpen(number);
    return made;
  };
  return notableMistakes(game, review).slice(0, WORST_SHOWN).map(button);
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
