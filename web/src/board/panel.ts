// Beside the board: the sides with their win chances, the chart, and a button for each move.

import { token } from "./board-view.js";
import { byId, html, svg } from "./dom.js";
import { seatName } from "./evaluators.js";
import type { Game } from "./game.js";

const PLACES = ["1st", "2nd", "3rd", "4th"];

export function percent(chance: number, digits = 0): string {
  return `${(100 * chance).toFixed(digits)}%`;
}

/** Shows the moment after `rolls` rolls. `chances` may still be short of it. */
export function showSides(game: Game, rolls: number, chances: number[][]): void {
  const [now, places] = [chances[Math.min(rolls, chances.length - 1)], game.places(rolls)];
  const side = (agent: string, seat: number): HTMLElement => {
    const bar = html("span", { class: "bar" });
    bar.style.setProperty("--share", percent(now?.[seat] ?? 0));
    const icon = svg(
      "svg",
      { viewBox: "-.5 -.5 1 1", role: "img", "aria-label": game.colour(seat) },
      ...token(game.corners[seat]),
    );
    const place = game.rules.teams && places.includes(seat) ? 0 : places.indexOf(seat);
    const figure = PLACES[place] ?? (now ? percent(now[seat]) : "");
    const attributes = { class: game.colour(seat), "aria-current": String(seat === game.positions[rolls].turn) };
    return html(
      "li",
      attributes,
      icon,
      html("span", { class: "name" }, seatName(agent)),
      bar,
      html("span", { class: "chance" }, figure),
    );
  };
  byId("sides").replaceChildren(...game.seats.map(side));

  // Each side's chance is a band; together they fill the chart. A team has one band.
  const width = Math.max(game.positions.length - 1, 40);
  const edge = (seats: number): string[] =>
    chances.map((all, number) => `${number / width},${all.slice(0, seats).reduce((rest, chance) => rest - chance, 1)}`);
  const bands = game.seats.slice(0, game.rules.teams ? 2 : undefined).map((_, seat) =>
    svg("polygon", { class: game.colour(seat), points: [...edge(seat), ...edge(seat + 1).reverse()].join(" ") }),
  );
  byId("chart").replaceChildren(...bands, svg("path", { d: `M${rolls / width} 0v1` }));
}

/** Offers the moves of the roll on the board. `values` adds a hint. */
export function showMoves(
  game: Game,
  isOffered: boolean,
  values: (number | null)[],
  onPick: (piece: number) => void,
): void {
  const best = Math.max(...values.map((value) => value ?? -1));
  const buttons = (isOffered ? game.movesAt() : []).map((move) => {
    const value = values[move.piece];
    const hint = html("span", { class: "value" }, value == null ? "" : percent(value, 1));
    const button = html(
      "button",
      { type: "button", class: value === best ? "best" : "" },
      html("kbd", {}, String(move.piece + 1)),
      game.describe(move),
      hint,
    );
    button.onclick = (): void => onPick(move.piece);
    return button;
  });
  byId("moves").replaceChildren(...buttons);
}
