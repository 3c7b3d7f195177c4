// Where things lie on the board as it is drawn, one unit a cell.

import type { BoardLayout, Cell } from "../index.js";
import { YARD } from "./game.js";

export type Point = [x: number, y: number];

/** The width of the standard board. */
const USUAL_SIZE = 15;

export function centre([row, column]: Cell): Point {
  return [column + 0.5, row + 0.5];
}

export class Places {
  constructor(
    readonly layout: BoardLayout,
    /** By seat. */
    readonly corners: number[],
    /** The corner that is drawn at the bottom left. */
    private readonly ownCorner: number,
  ) {}

  /** How much to enlarge what must be read, so that it is no smaller on a board of more cells. */
  get zoom(): number {
    return Math.max(1, this.layout.size / USUAL_SIZE);
  }

  /** Where a corner is drawn, counted from the first arm of the layout. */
  armOf(corner: number): number {
    const arms = this.layout.paths.length;
    return (corner + arms - this.ownCorner) % arms;
  }

  point(seat: number, piece: number, step: number): Point {
    const { behindStarts, yards, paths } = this.layout;
    const arm = this.armOf(this.corners[seat]);
    if (step < YARD) return centre(behindStarts[arm][YARD - 1 - step]);
    return centre(step === YARD ? yards[arm][piece] : paths[arm][step]);
  }

  yardCentre(corner: number): Point {
    const yard = this.layout.yards[this.armOf(corner)];
    const [first, last] = [centre(yard[0]), centre(yard[3])];
    return [(first[0] + last[0]) / 2, (first[1] + last[1]) / 2];
  }
}
