// Beside the board: the sides with their win chances, the chart, and a button for each move.

import type { Explanation, Move } from "../index.js";
import { token } from "./board-view.js";
import { byId, html, percent, svg } from "./dom.js";
import { capitalised, type Game } from "./game.js";
import { seatName } from "./seats.js";
import { PLACES, reasons } from "./words.js";

export function sideIcon(game: Game, seat: number): SVGElement {
  const attributes = { viewBox: "-.5 -.5 1 1", role: "img", "aria-label": game.colour(seat) };
  return svg("svg", attributes, ...token(game.corners[seat]));
}

/** What the rules have `seat` remember, such as that it has captured. */
function marksOf(position: object, seat: number): string[] {
  const marks = Object.entries(position).filter(([, values]) => Array.isArray(values) && values[seat] === true);
  return marks.map(([name]) => name.replaceAll("_", " "));
}

/** Shows the moment after `rolls` rolls. The `judged` chances may still be short of it, or there may be no judge. */
export function showSides(game: Game, rolls: number, judged?: number[][]): void {
  const chances = judged ?? [];
  const [now, places] = [chances[Math.min(rolls, chances.length - 1)], game.places(rolls)];
  const side = (agent: string, seat: number): HTMLElement => {
    const bar = html("span", { class: "bar" });
    bar.style.visibility = judged ? "" : "hidden";
    bar.style.setProperty("--share", percent(now?.[seat] ?? 0));
    const place = game.rules.teams && places.includes(seat) ? 0 : places.indexOf(seat);
    const figure = PLACES[place] ?? (now ? percent(now[seat]) : "");
    const attributes = { class: game.colour(seat), "aria-current": String(seat === game.positions[rolls].turn) };
    return html(
      "li",
      attributes,
      sideIcon(game, seat),
      html(
        "span",
        { class: "who" },
        `${capitalised(game.colour(seat))}: `,
        html("span", { class: "name" }, seatName(agent)),
        ...marksOf(game.positions[rolls], seat).map((mark) => `, ${mark}`),
      ),
      bar,
      html("span", { class: "chance" }, figure),
    );
  };
  const order = [...places, ...[...game.seats.keys()].filter((seat) => !places.includes(seat))];
  byId("sides").replaceChildren(...order.map((seat) => side(game.seats[seat], seat)));
  const isForPlaces = places.length > 0 && places.length < game.seats.length && game.rules.play_on;
  const title = isForPlaces ? "Chance to finish next" : "Chance to win";
  byId("chart").toggleAttribute("hidden", !judged);
  byId("sides-title").textContent = judged ? title : "Players";
  if (game.rules.teams) byId("sides-title").append(": red and white against green and blue");

  // Each side's chance is a band; together they fill the chart. A team has one band.
  const width = Math.max(game.positions.length - 1, 40);
  const edge = (seats: number): string[] =>
    chances.map((all, number) => `${number / width},${all.slice(0, seats).reduce((rest, chance) => rest - chance, 1)}`);
  const bands = game.seats
    .slice(0, game.rules.teams ? 2 : undefined)
    .map((_, seat) =>
      svg("polygon", { class: game.colour(seat), points: [...edge(seat), ...edge(seat + 1).reverse()].join(" ") }),
    );
  byId("chart").replaceChildren(...bands, svg("path", { d: `M${rolls / width} 0v1` }));
}

/** The moves of one roll. */
export interface Offer {
  moves: Move[];
  /** The reasons, once they are asked for. */
  hint?: Explanation[];
  /** In a replay, the piece that moved. */
  played?: number | null;
  /** Without it the moves are only shown. */
  onPick?: (piece: number) => void;
}

/** A button for each move of roll `number`. */
export function moveButtons(game: Game, number: number, { moves, hint, played, onPick }: Offer): HTMLElement[] {
  return moves.map((move) => {
    const explained = hint?.find(({ piece }) => piece === move.piece);
    const path = html("span", {}, game.describe(move, number).replaceAll("step ", ""));
    const figure = html("span", { class: "value" }, explained ? percent(explained.win, 1) : "");
    const details = [...(move.piece === played ? ["played"] : []), ...(explained ? reasons(explained) : [])];
    const key = html("kbd", {}, String(move.piece + 1));
    const button = html("button", { type: "button" }, key, path, figure, html("small", {}, details.join(", ")));
    button.classList.toggle("best", explained?.lost === 0);
    button.disabled = onPick === undefined;
    button.onclick = (): void => onPick?.(move.piece);
    return button;
  });
}
