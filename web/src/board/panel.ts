// Beside the board: the sides with their win chances.

import { byId, html, percent, svg } from "./dom.js";
import { token } from "./drawing.js";
import { capitalised, type Game } from "./game.js";
import { seatName } from "./seats.js";
import { PLACES } from "./words.js";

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
  byId("sides-title").textContent = judged ? title : "Players";
  if (game.rules.teams) byId("sides-title").append(": red and white against green and blue");
}
