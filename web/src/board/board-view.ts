// The board in SVG: its pieces, its die, their walks, and taps on them.

import type { Position } from "../index.js";
import { svg } from "./dom.js";
import { arm, dieFace, numberedPiece } from "./drawing.js";
import { YARD } from "./game.js";
import { drawMarks, isAhead, landingOf, type Marks, type Way } from "./marks.js";
import type { Places, Point } from "./places.js";

/** A tap means the nearest thing within this many cells, so that a fingertip need not be exact. */
const REACH = 1.6;
/** The time of a leap to or from the yard, in steps. */
const LEAP = 3;

export interface Scene extends Marks {
  position: Position;
  /** 0 shows a die that waits to be thrown. */
  roll: number;
  /** The seat whose pieces the roll moves, and those of them that can move. */
  side: number;
  movable: number[];
}

/** Something on the board that a tap can mean. Only the mover's pieces and their landings have a `piece`. */
interface Target {
  point: Point;
  piece?: number;
}

function placed([x, y]: Point, scale = 1): string {
  return `translate(${x}px, ${y}px) scale(${scale})`;
}

export class BoardView {
  private readonly pieces: SVGGElement[][];
  private readonly die = svg("g", { id: "die", class: "die" });
  private readonly under = svg("g");
  private readonly pieceLayer = svg("g");
  private readonly over = svg("g");
  /** Of two on one square, a tap means the earlier. */
  private targets: Target[] = [];

  /** `onTap` gets the mover's piece that was meant, whether or not it can move, or else nothing. */
  constructor(
    private readonly root: SVGSVGElement,
    private readonly places: Places,
    count: number,
    onTap: (piece?: number) => void,
  ) {
    const { layout, corners } = places;
    const piece = (seat: number, index: number): SVGGElement => {
      const element = numberedPiece(corners[seat], index);
      Object.assign(element.dataset, { seat, piece: index });
      return element;
    };
    this.pieces = corners.map((_, seat) => Array.from({ length: count }, (_, index) => piece(seat, index)));
    this.pieceLayer.append(...this.pieces.flat());
    root.setAttribute("viewBox", `-.15 -.15 ${layout.size + 0.3} ${layout.size + 0.3}`);
    const arms = layout.paths.map((_, corner) => arm(places, corner));
    root.replaceChildren(...arms, this.under, this.die, this.pieceLayer, this.over);
    root.onclick = (event): void => {
      const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(root.getScreenCTM()?.inverse());
      const gap = ({ point }: Target): number => Math.hypot(point[0] - x, point[1] - y);
      const [nearest] = this.targets.filter((target) => gap(target) < REACH).sort((a, b) => gap(a) - gap(b));
      onTap(nearest?.piece);
    };
  }

  show(scene: Scene): void {
    const { position, roll, side, movable } = scene;
    const standing = position.pieces.flatMap((steps, seat) =>
      steps.map((step, piece) => ({ point: this.places.point(seat, piece, step), seat, piece })),
    );
    // Backwards, so that of a stack the lowest number ends on top.
    for (const entry of [...standing].reverse()) {
      const { point, seat, piece } = entry;
      const here = standing.filter((other) => String(other.point) === String(point));
      const angle = 2 * Math.PI * (here.indexOf(entry) / here.length + 0.625);
      const spread = here.length > 1 ? 0.24 : 0;
      const canMove = seat === side && movable.includes(piece);
      const usualScale = here.length > 1 ? 0.72 : 1;
      const spot: Point = [point[0] + spread * Math.cos(angle), point[1] + spread * Math.sin(angle)];
      const element = this.pieces[seat][piece];
      element.style.transform = placed(spot, canMove ? this.places.zoom : usualScale);
      element.classList.toggle("movable", canMove);
      if (canMove) this.pieceLayer.append(element);
    }
    const [under, over] = drawMarks(
      this.places,
      scene,
      standing.map(({ point }) => point),
    );
    this.under.replaceChildren(...under);
    this.over.replaceChildren(...over);
    const own = standing.filter(({ seat }) => seat === side);
    this.targets = [
      ...own.filter(({ piece }) => movable.includes(piece)),
      ...own,
      ...this.landings(scene.ways.filter(isAhead)),
      ...standing.map(({ point }) => ({ point })),
      { point: this.showDie(position.turn, roll) },
    ];
  }

  /** Sets off the way of one of the moves on offer from the others, or with no `piece` shows all alike. */
  highlight(piece?: number): void {
    for (const element of this.root.querySelectorAll<SVGElement>("[data-move]")) {
      element.classList.toggle("faded", piece !== undefined && element.dataset.move !== String(piece));
    }
  }

  /** Takes each piece along its way, one after the other. */
  async animate(ways: Way[], stepTime: number): Promise<void> {
    if (matchMedia("(prefers-reduced-motion: reduce)").matches) return;
    const walks: Animation[] = [];
    this.over.replaceChildren();
    for (const { seat, piece, steps } of ways) {
      const frame = (step: number): Keyframe => ({
        transform: placed(this.places.point(seat, piece, step)),
        easing: "ease-in-out",
      });
      const element = this.pieces[seat][piece];
      const duration = stepTime * (steps.length - 1 + (steps.includes(YARD) ? LEAP - 1 : 0));
      this.pieceLayer.append(element);
      walks.push(element.animate(steps.map(frame), { duration, fill: "forwards" }));
      // A timer and not the animation's end, which never comes in a hidden tab.
      await new Promise((resolve) => setTimeout(resolve, duration));
    }
    for (const walk of walks) walk.cancel();
  }

  /** A square on which two moves end means neither. */
  private landings(ways: Way[]): Target[] {
    return ways.map((way) => ({
      point: this.places.point(way.seat, way.piece, landingOf(way)),
      piece: ways.some((other) => other !== way && landingOf(other) === landingOf(way)) ? undefined : way.piece,
    }));
  }

  /** Returns where it lies. */
  private showDie(seat: number, roll: number): Point {
    const { size, yardRadius, paths } = this.places.layout;
    // A small yard has no room beside its pieces, but then the middle of the board is free.
    const isInMiddle = yardRadius < 2.9 || paths.length > 4;
    const beside = (middle: number): number => (isInMiddle ? size / 2 : middle + (middle < size / 2 ? 2.05 : -2.05));
    const [x, y] = this.places.yardCentre(this.places.corners[seat]).map(beside);
    this.die.style.transform = placed([x, y], isInMiddle && paths.length === 4 ? 0.7 : 1);
    this.die.classList.toggle("waiting", roll === 0);
    this.die.replaceChildren(...dieFace(roll));
    return [x, y];
  }
}
