// The board in SVG, one unit a cell.

import type { BoardLayout, Cell, Position } from "../index.js";
import { svg } from "./dom.js";
import { COLOURS, YARD } from "./game.js";

type Point = [x: number, y: number];

/** A click this near a movable piece picks it, so that a fingertip need not be exact. */
const PICKING_REACH = 1.6;
/** The second tap of a double tap that rolled must not pick a piece. */
const DOUBLE_TAP_MILLISECONDS = 400;
const LONGEST_MOVE = 20;
const STAR = "M0-.32L.09-.1.32-.1.14.05.2.28 0 .15-.2.28-.14.05-.32-.1-.09-.1z";
const GLOBE = "M0-.3a.3.3 0 100 .6.3.3 0 100-.6a.13.3 0 100 .6.13.3 0 100-.6M-.3 0h.6";
const PIPS: Point[][] = [
  [[0, 0]],
  [
    [-1, 1],
    [1, -1],
  ],
  [
    [-1, 1],
    [0, 0],
    [1, -1],
  ],
  [
    [-1, -1],
    [-1, 1],
    [1, -1],
    [1, 1],
  ],
  [
    [-1, -1],
    [-1, 1],
    [0, 0],
    [1, -1],
    [1, 1],
  ],
  [
    [-1, -1],
    [-1, 0],
    [-1, 1],
    [1, -1],
    [1, 0],
    [1, 1],
  ],
];

function centre([row, column]: Cell): Point {
  return [column + 0.5, row + 0.5];
}

function placed([x, y]: Point, scale = 1): string {
  return `translate(${x}px, ${y}px) scale(${scale})`;
}

/** The corners of a polygon, drawn in towards `middle` by this `share` of the way. */
function shrunk(corners: Point[], [x, y]: Point, share: number): string {
  return corners.map(([cx, cy]) => [cx + share * (x - cx), cy + share * (y - cy)]).join(" ");
}

/** A piece as it is drawn anywhere. Its mark is a dot, a stripe, a ring, a cross, a triangle or a diamond. */
export function token(corner: number): SVGElement[] {
  const marks = [
    svg("circle", { class: "mark", r: 0.13 }),
    svg("path", { class: "mark line", d: "M-.22 0h.44" }),
    svg("circle", { class: "mark line", r: 0.17 }),
    svg("path", { class: "mark line", d: "M-.19 0h.38M0-.19v.38" }),
    svg("path", { class: "mark", d: "M0-.25L.22.13H-.22z" }),
    svg("path", { class: "mark line", d: "M0-.22L.22 0 0 .22-.22 0z" }),
  ];
  return [svg("circle", { class: "body", r: 0.4 }), marks[corner]];
}

export class BoardView {
  private readonly pieces: SVGGElement[][];
  private readonly die = svg("g", { id: "die", class: "die" });
  private readonly spots: Point[][] = [];
  private movable: number[] = [];
  private side = 0;

  constructor(
    root: SVGSVGElement,
    private readonly layout: BoardLayout,
    /** By seat. */
    private readonly corners: number[],
    count: number,
    onPick: (piece: number) => void,
    onRoll: () => void,
    /** The corner that is drawn at the bottom left. */
    private readonly ownCorner = 0,
  ) {
    const piece = (seat: number, index: number): SVGGElement => {
      const number = svg(
        "g",
        { class: "number" },
        svg("circle", { cx: 0.36, cy: -0.36, r: 0.22 }),
        svg("text", { x: 0.36, y: -0.25 }, String(index + 1)),
      );
      const attributes = { class: `piece ${COLOURS[corners[seat]]}`, "data-seat": seat, "data-piece": index };
      return svg("g", attributes, svg("circle", { class: "ring", r: 0.53 }), ...token(corners[seat]), number);
    };
    this.pieces = corners.map((_, seat) => Array.from({ length: count }, (_, index) => piece(seat, index)));
    root.setAttribute("viewBox", `-.15 -.15 ${layout.size + 0.3} ${layout.size + 0.3}`);
    root.replaceChildren(...layout.paths.map((_, corner) => this.arm(corner)), this.die, ...this.pieces.flat());
    let lastRoll = Number.NEGATIVE_INFINITY;
    root.onclick = (event): void => {
      if (event.timeStamp - lastRoll < DOUBLE_TAP_MILLISECONDS) return;
      const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(root.getScreenCTM()?.inverse());
      const gap = (piece: number): number =>
        Math.hypot(this.spots[this.side][piece][0] - x, this.spots[this.side][piece][1] - y);
      const [nearest] = this.movable.filter((piece) => gap(piece) < PICKING_REACH).sort((a, b) => gap(a) - gap(b));
      if (this.movable.length === 0) lastRoll = event.timeStamp;
      if (nearest === undefined) onRoll();
      else onPick(nearest);
    };
  }

  /** Draws a position, in which `movable` are pieces of `side`. A `roll` of 0 shows a die that waits to be thrown. */
  show(position: Position, roll: number, side: number, movable: number[]): void {
    const cells = position.pieces.map((steps, seat) => steps.map((step, piece) => this.cell(seat, piece, step)));
    const standing = cells.flatMap((own, seat) => own.map((cell, piece) => ({ place: String(cell), seat, piece })));
    this.movable = movable;
    this.side = side;
    for (const entry of standing) {
      const { place, seat, piece } = entry;
      const here = standing.filter((other) => other.place === place);
      const [angle, spread] = [2 * Math.PI * (here.indexOf(entry) / here.length + 0.625), here.length > 1 ? 0.24 : 0];
      const [x, y] = centre(cells[seat][piece]);
      this.spots[seat] ??= [];
      this.spots[seat][piece] = [x + spread * Math.cos(angle), y + spread * Math.sin(angle)];
      const element = this.pieces[seat][piece];
      const canMove = seat === side && movable.includes(piece);
      element.style.transform = placed(this.spots[seat][piece], here.length > 1 ? 0.72 : 1);
      element.classList.toggle("movable", canMove);
      if (canMove) element.parentNode?.append(element);
    }
    this.showDie(position.turn, roll);
  }

  /** Walks each piece that differs from `before` to `after`: the mover square by square, then its victims home. */
  async animate(before: Position, after: Position, stepTime: number): Promise<void> {
    if (matchMedia("(prefers-reduced-motion: reduce)").matches) return;
    const changed = before.pieces
      .flatMap((side, seat) => side.map((from, piece) => ({ seat, piece, from, to: after.pieces[seat][piece] })))
      .filter(({ from, to }) => from !== to);
    const walks: Animation[] = [];
    const order = (to: number): number => (to === YARD ? Number.MIN_SAFE_INTEGER : to);
    for (const { seat, piece, from, to } of changed.sort((a, b) => order(b.to) - order(a.to))) {
      const steps = this.way(from, to);
      const points = [this.spots[seat][piece], ...steps.map((step) => centre(this.cell(seat, piece, step)))];
      const element = this.pieces[seat][piece];
      element.parentNode?.append(element);
      const duration = stepTime * (from === YARD || to === YARD ? 3 : steps.length);
      walks.push(
        element.animate(
          points.map((point) => ({ transform: placed(point), easing: "ease-in-out" })),
          { duration, fill: "forwards" },
        ),
      );
      // A timer and not the animation's end, which never comes in a hidden tab.
      await new Promise((resolve) => setTimeout(resolve, duration));
    }
    for (const walk of walks) walk.cancel();
  }

  /** The steps that a piece walks. It goes straight to its yard, back from a bounce, and home once its side has finished. */
  private way(from: number, to: number): number[] {
    const { lastTrackStep, behindStarts } = this.layout;
    const behind = behindStarts[0].map((_, back) => YARD - 1 - back).reverse();
    const lap = [...Array(lastTrackStep + 1).keys(), ...behind];
    const goesRound = behind.length > 0 && lap.includes(from) && lap.includes(to);
    const length = goesRound ? (lap.indexOf(to) - lap.indexOf(from) + lap.length) % lap.length : to - from;
    if (to === YARD || length < 0 || length > LONGEST_MOVE) return [to];
    const onward = (count: number): number =>
      goesRound ? lap[(lap.indexOf(from) + count) % lap.length] : from + count;
    return Array.from({ length }, (_, index) => onward(index + 1));
  }

  private cell(seat: number, piece: number, step: number): Cell {
    const place = this.placeOf(this.corners[seat]);
    if (step < YARD) return this.layout.behindStarts[place][YARD - 1 - step];
    return step === YARD ? this.layout.yards[place][piece] : this.layout.paths[place][step];
  }

  /** Where a corner is drawn, counted from the first arm of the layout. */
  private placeOf(corner: number): number {
    const arms = this.layout.paths.length;
    return (corner + arms - this.ownCorner) % arms;
  }

  private yardCentre(corner: number): Point {
    const yard = this.layout.yards[this.placeOf(corner)];
    const [first, last] = [centre(yard[0]), centre(yard[3])];
    return [(first[0] + last[0]) / 2, (first[1] + last[1]) / 2];
  }

  private showDie(seat: number, roll: number): void {
    const corner = this.corners[seat];
    const { size, yardRadius, paths } = this.layout;
    // A small yard has no room beside its pieces, but then the middle of the board is free.
    const isInMiddle = yardRadius < 2.9 || paths.length > 4;
    const beside = (middle: number): number => (isInMiddle ? size / 2 : middle + (middle < size / 2 ? 2.05 : -2.05));
    const [x, y] = this.yardCentre(corner).map(beside);
    const face =
      PIPS[roll - 1] === undefined
        ? [svg("text", { y: 0.28 }, roll === 0 ? "?" : String(roll))]
        : PIPS[roll - 1].map(([cx, cy]) => svg("circle", { cx: cx * 0.33, cy: cy * 0.33, r: 0.115 }));
    this.die.style.transform = placed([x, y], isInMiddle && paths.length === 4 ? 0.7 : 1);
    this.die.classList.toggle("waiting", roll === 0);
    this.die.replaceChildren(svg("rect", { x: -0.65, y: -0.65, width: 1.3, height: 1.3, rx: 0.24 }), ...face);
  }

  /** One corner's yard, its part of the ring, its column and its part of the centre. */
  private arm(corner: number): SVGGElement {
    const { paths, tilts, yards, yardOutlines, yardRadius, safeSteps, globeSteps, starSteps } = this.layout;
    const { size, ring, lastTrackStep, home } = this.layout;
    const place = this.placeOf(corner);
    const arms = paths.length;
    const isInArm = (step: number): boolean => step < ring / arms;
    const steps = [...paths[place].keys()].filter((step) => isInArm(step) || (step > lastTrackStep && step !== home));
    const at = (step: number): string => `translate(${centre(paths[place][step])}) rotate(${tilts[place][step]})`;
    const square = (step: number): SVGElement => {
      const name = step === 0 || step > lastTrackStep ? "square own" : "square";
      return svg("rect", { class: name, x: -0.46, y: -0.46, width: 0.92, height: 0.92, rx: 0.14, transform: at(step) });
    };
    const sign = (step: number, name: string, d: string): SVGElement =>
      svg("path", { class: name, d, transform: at(step) });

    const [x, y] = this.yardCentre(corner);
    // The yard's outline is a thick line with round joins, which makes up for what is taken off here.
    const yard = shrunk(yardOutlines[place].map(centre), [x, y], 0.46 / yardRadius);
    const innerCorners = [place, (place + arms - 1) % arms].map((arm) => centre(yardOutlines[arm][0]));
    const wedge = (): string => shrunk([...innerCorners, [size / 2, size / 2]], centre(paths[place][home]), 0.06);
    return svg(
      "g",
      { class: `${COLOURS[corner]}${this.corners.includes(corner) ? "" : " empty"}` },
      svg("polygon", { class: "yard rounded", points: yard }),
      svg("circle", { class: "square", cx: x, cy: y, r: Math.min(1.55, yardRadius - 0.22) }),
      ...yards[place].map(centre).map(([cx, cy]) => svg("circle", { class: "own", cx, cy, r: 0.3 })),
      ...(home < paths[place].length ? [svg("polygon", { class: "yard", points: wedge() })] : []),
      ...steps.map(square),
      ...[...safeSteps, ...starSteps].filter(isInArm).map((step) => sign(step, "star", STAR)),
      ...globeSteps.filter(isInArm).map((step) => sign(step, "globe", GLOBE)),
      ...(safeSteps.includes(0) ? [] : [sign(0, "arrow", "M-.2.12L0-.12.2.12")]),
    );
  }
}
