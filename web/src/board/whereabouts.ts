// The position in words, for those who do not see the board.

import { capitalised, type Game, YARD } from "./game.js";

/** Another piece is named if it is at most two rolls away. */
const NEAR = 12;

function squares(count: number): string {
  return count === 1 ? "1 square" : `${count} squares`;
}

/** The steps behind the start skip the yard's number. */
function along(step: number): number {
  return step < YARD ? step + 1 : step;
}

function isOnRing({ layout }: Game, step: number): boolean {
  return step !== YARD && step <= layout.lastTrackStep;
}

/** Such as "on a safe square, 12 squares from home". */
export function placeInWords({ layout }: Game, step: number): string {
  const { goal, home, lastTrackStep, safeSteps, globeSteps, starSteps, ring } = layout;
  if (step === YARD) return "in the yard";
  if (step === home) return "home";
  if (step >= goal) return `on square ${step - goal + 1} of the goal`;
  const distance = `${squares(goal - along(step))} from ${goal === home ? "home" : "the goal"}`;
  if (step > lastTrackStep) return `in its column, ${distance}`;
  const signs = Object.entries({ "a safe square": safeSteps, "a globe": globeSteps, "a star": starSteps });
  const [sign] = signs.find(([, steps]) => steps.includes((along(step) + ring) % ring)) ?? [];
  const square = step === 0 ? "its start square" : sign;
  return square ? `on ${square}, ${distance}` : distance;
}

/** The nearest pieces of other sides, behind one on the ring and ahead of it. */
function neighbours(game: Game, pieces: number[][], seat: number, step: number): string[] {
  const { ring, paths } = game.layout;
  const squareOf = (side: number, own: number): number => (game.corners[side] * ring) / paths.length + along(own);
  const others = pieces.flatMap((steps, side) =>
    steps
      .filter((own) => side !== seat && isOnRing(game, own))
      .map((own) => ({ side, ahead: (squareOf(side, own) - squareOf(seat, step) + 2 * ring) % ring })),
  );
  const nearest = (gapOf: (ahead: number) => number, direction: string): string[] => {
    const near = others.map(({ side, ahead }) => ({ side, gap: gapOf(ahead) })).filter(({ gap }) => gap <= NEAR);
    const [first] = near.sort((a, b) => a.gap - b.gap);
    if (!first) return [];
    return [`with ${game.colour(first.side)} ${first.gap === 0 ? "on the same square" : `${first.gap} ${direction}`}`];
  };
  return [...nearest((ahead) => ring - ahead, "behind"), ...nearest((ahead) => ahead, "ahead")];
}

/** A sentence for each side, after `rolls` rolls. */
export function whereabouts(game: Game, rolls: number): string[] {
  const { pieces } = game.positions[rolls];
  return pieces.map((steps, seat) => {
    const place = (step: number): string => {
      const numbers = [...steps.keys()].filter((piece) => steps[piece] === step).map((piece) => piece + 1);
      const subject = numbers.length === 1 ? `piece ${numbers} is` : `pieces ${numbers.join(", ")} are`;
      const company = isOnRing(game, step) ? neighbours(game, pieces, seat, step) : [];
      return [`${subject} ${placeInWords(game, step)}`, ...company].join(", ");
    };
    return `${capitalised(game.colour(seat))}: ${[...new Set(steps)].map(place).join("; ")}.`;
  });
}
