// The chart of win chances through a game, in which each moment can be opened.

import type { Mistake } from "../index.js";
import { byId, svg } from "./dom.js";
import type { Game } from "./game.js";

/** A short game fills only part of the chart. */
const FEWEST_ROLLS = 40;
/** A click this near a mistake opens it. */
const SNAP_PIXELS = 14;

export interface Chart {
  /** The moment that is shown. */
  rolls: number;
  /** By moment and seat. */
  chances: number[][];
  mistakes: Mistake[];
  onOpen?: (rolls: number) => void;
}

export function showChart(game: Game, { rolls, chances, mistakes, onOpen }: Chart): void {
  const chart = byId<SVGSVGElement>("chart");
  const width = Math.max(game.length, FEWEST_ROLLS);
  // Each side's chance is a band; together they fill the chart. A team has one band.
  const bands = game.rules.teams ? 2 : game.seats.length;
  const height = (all: number[], band: number): number => all.slice(0, band).reduce((rest, chance) => rest - chance, 1);
  const edge = (band: number): string[] => chances.map((all, number) => `${number / width},${height(all, band)}`);
  const polygon = (_: unknown, band: number): SVGElement =>
    svg("polygon", { class: game.colour(band), points: [...edge(band), ...edge(band + 1).reverse()].join(" ") });
  const dots = mistakes
    .filter(({ number }) => number < chances.length)
    .flatMap(({ number, seat }) => {
      const middle = (height(chances[number], seat % bands) + height(chances[number], (seat % bands) + 1)) / 2;
      // A line of no length stays a round dot, however the chart is stretched.
      const d = `M${number / width} ${Math.min(Math.max(middle, 0.1), 0.9)}h0`;
      return [svg("path", { class: "rim", d }), svg("path", { class: "dot", d })];
    });
  chart.replaceChildren(
    ...Array.from({ length: bands }, polygon),
    svg("path", { d: `M${rolls / width} 0v1` }),
    ...dots,
  );
  chart.classList.toggle("opens", onOpen !== undefined);
  byId("chart-help").hidden = onOpen === undefined;
  chart.onclick = ({ clientX }): void => {
    const box = chart.getBoundingClientRect();
    const pointed = (width * (clientX - box.left)) / box.width;
    const pixelsTo = ({ number }: Mistake): number => (Math.abs(number - pointed) * box.width) / width;
    const [nearest] = mistakes.filter((near) => pixelsTo(near) < SNAP_PIXELS).sort((a, b) => pixelsTo(a) - pixelsTo(b));
    onOpen?.(nearest?.number ?? Math.min(Math.max(Math.round(pointed), 0), game.length));
  };
}
