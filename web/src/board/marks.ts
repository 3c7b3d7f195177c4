// What is drawn over the squares: where a piece would land, what has moved, what was captured, and what is at risk.

import { percent, svg } from "./dom.js";
import { COLOURS, YARD } from "./game.js";
import type { Places, Point } from "./places.js";

/** The way of one piece. */
export interface Way {
  /** It is on offer, is the best of those, is the one played in a replay, lies in the past, or is a captured piece's. */
  kind: "offered" | "best" | "played" | "made" | "captured";
  seat: number;
  piece: number;
  /** From where it stands to where it ends. */
  steps: number[];
}

/** The chance that a piece is captured on a step. */
export interface Risk {
  seat: number;
  step: number;
  chance: number;
}

export interface Marks {
  ways: Way[];
  risks: Risk[];
}

/** The step on which the piece lands. One that rebounds lands on the enemy, and not in its yard. */
export function landingOf({ steps }: Way): number {
  return steps.findLast((step) => step !== YARD) ?? YARD;
}

export function isAhead({ kind }: Way): boolean {
  return kind !== "made" && kind !== "captured";
}

export function trail(kind: Way["kind"], colour: string, points: Point[]): SVGElement {
  const line = svg("polyline", { points: points.join(" ") });
  const [cx, cy] = points[0];
  const cross = svg("path", { d: "M-.2-.2L.2.2M-.2.2L.2-.2", transform: `translate(${cx} ${cy})` });
  const start = kind === "captured" ? cross : svg("circle", { cx, cy, r: 0.16 });
  return svg("g", { class: `way ${kind} ${colour}` }, line, start);
}

/** The frame on the square where a move ends, which has corners so that it is not taken for a piece. Its number moves aside for a piece that stands there. */
export function landing(kind: Way["kind"], piece: number, isTaken: boolean): SVGGElement {
  const label = svg(
    "g",
    { transform: isTaken ? "translate(.45 -.45) scale(.85)" : "" },
    svg("rect", { class: "disc", x: -0.33, y: -0.33, width: 0.66, height: 0.66, rx: 0.08 }),
    svg("text", { class: "figure", y: 0.21 }, String(piece + 1)),
  );
  const frame = svg("rect", { class: "target", x: -0.48, y: -0.48, width: 0.96, height: 0.96, rx: 0.14 });
  return svg("g", { class: `landing ${kind}` }, frame, label);
}

/** The ring round a piece that has just been sent to its yard. */
export function loss(): SVGElement {
  return svg("circle", { class: "loss", r: 0.55 });
}

export function riskLabel(chance: number): SVGGElement {
  const box = svg("rect", { class: "box", x: -0.66, y: -0.3, width: 1.32, height: 0.6, rx: 0.2 });
  return svg("g", { class: "risk" }, box, svg("text", { class: "figure", y: 0.19 }, percent(chance)));
}

/** Below a square, or else above it or beside it: within the board, and clear of the labels that are `taken`. */
function spotForLabel({ layout: { size }, zoom }: Places, [x, y]: Point, taken: Point[]): Point {
  const [width, height] = [1.32 * zoom, 0.6 * zoom];
  const within = (middle: number, extent: number): number => Math.min(Math.max(middle, extent / 2), size - extent / 2);
  const spots: Point[] = [
    [within(x, width), y + 0.75],
    [within(x, width), y - 0.75],
    [x + 0.5 + width / 2, y],
    [x - 0.5 - width / 2, y],
  ];
  const isFree = ([left, top]: Point): boolean =>
    left === within(left, width) &&
    top === within(top, height) &&
    taken.every((other) => Math.abs(other[0] - left) >= width || Math.abs(other[1] - top) >= height);
  return spots.find(isFree) ?? spots[0];
}

/** The elements that go under the pieces, and those that go over them. `standing` is where pieces are. */
export function drawMarks(places: Places, { ways, risks }: Marks, standing: Point[]): [Element[], Element[]] {
  const at = ([x, y]: Point, element: SVGElement, scale = 1): SVGElement =>
    svg("g", { transform: `translate(${x} ${y}) scale(${scale})` }, element);
  const under = [];
  const over = [];
  for (const way of ways) {
    const { kind, seat, piece, steps } = way;
    const points = steps.map((step) => places.point(seat, piece, step));
    const line = trail(kind, COLOURS[places.corners[seat]], points);
    under.push(line);
    if (kind === "captured") over.push(at(points[1], loss()));
    if (!isAhead(way)) continue;
    const end = places.point(seat, piece, landingOf(way));
    const isTaken = standing.some((point) => String(point) === String(end));
    const frame = landing(kind, piece, isTaken);
    for (const element of [line, frame]) element.dataset.move = String(piece);
    over.push(at(end, frame, Math.sqrt(places.zoom)));
  }
  const labelled: Point[] = [];
  for (const { seat, step, chance } of risks) {
    labelled.push(spotForLabel(places, places.point(seat, 0, step), labelled));
    over.push(at(labelled[labelled.length - 1], riskLabel(chance), places.zoom));
  }
  return [under, over];
}
