// What never moves: the squares and their signs, and the look of a piece and of the die.

import { svg } from "./dom.js";
import { COLOURS } from "./game.js";
import { centre, type Places, type Point } from "./places.js";

/** A safe square has a shield, so that nobody takes it for a star that jumps. */
const SIGNS = {
  safe: "M0-.38L.31-.27V.02Q.31.26 0 .39-.31.26-.31.02V-.27zM0-.22L-.06-.07H-.21L-.09.03-.13.19 0 .1.13.19.09.03.21-.07H.06z",
  star: "M0-.42Q.06-.06.42 0 .06.06 0 .42-.06.06-.42 0-.06-.06 0-.42z",
  globe: "M0-.3a.3.3 0 100 .6.3.3 0 100-.6a.13.3 0 100 .6.13.3 0 100-.6M-.3 0h.6",
  arrow: "M-.2.12L0-.12.2.12",
};
/** For each face, which places of a three by three grid have a pip. */
const PIPS = [[4], [2, 6], [2, 4, 6], [0, 2, 6, 8], [0, 2, 4, 6, 8], [0, 2, 3, 5, 6, 8]];

export function sign(name: keyof typeof SIGNS, transform = ""): SVGElement {
  return svg("path", { class: name, d: SIGNS[name], transform });
}

export function square(isOwn: boolean, transform = ""): SVGElement {
  const name = isOwn ? "square own" : "square";
  return svg("rect", { class: name, x: -0.46, y: -0.46, width: 0.92, height: 0.92, rx: 0.14, transform });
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

/** A piece on the board. While it can move it has a ring, and its number in place of its mark. */
export function numberedPiece(corner: number, index: number): SVGGElement {
  const number = svg("text", { class: "number", y: 0.22 }, String(index + 1));
  const ring = svg("circle", { class: "ring", r: 0.52 });
  return svg("g", { class: `piece ${COLOURS[corner]}` }, ring, ...token(corner), number);
}

/** A `roll` of 0 is a die that waits to be thrown, and a bonus shows as a number. */
export function dieFace(roll: number): SVGElement[] {
  const offset = (index: number): number => 0.33 * (index - 1);
  const pip = (place: number): SVGElement =>
    svg("circle", { cx: offset(place % 3), cy: offset(Math.floor(place / 3)), r: 0.115 });
  const face = PIPS[roll - 1]?.map(pip) ?? [svg("text", { y: 0.28 }, roll === 0 ? "?" : String(roll))];
  return [svg("rect", { x: -0.65, y: -0.65, width: 1.3, height: 1.3, rx: 0.24 }), ...face];
}

/** The corners of a polygon, drawn in towards `middle` by this `share` of the way. */
function shrunk(corners: Point[], [x, y]: Point, share: number): string {
  return corners.map(([cx, cy]) => [cx + share * (x - cx), cy + share * (y - cy)]).join(" ");
}

/** One corner's yard, its part of the ring, its column and its part of the centre. */
export function arm(places: Places, corner: number): SVGGElement {
  const { paths, tilts, yards, yardOutlines, yardRadius, safeSteps, globeSteps, starSteps } = places.layout;
  const { size, ring, lastTrackStep, home } = places.layout;
  const place = places.armOf(corner);
  const arms = paths.length;
  const isInArm = (step: number): boolean => step < ring / arms;
  const steps = [...paths[place].keys()].filter((step) => isInArm(step) || (step > lastTrackStep && step !== home));
  const upright = (step: number): string => `translate(${centre(paths[place][step])})`;
  const tilted = (step: number): string => `${upright(step)} rotate(${tilts[place][step]})`;

  const [x, y] = places.yardCentre(corner);
  // The yard's outline is a thick line with round joins, which makes up for what is taken off here.
  const yard = shrunk(yardOutlines[place].map(centre), [x, y], 0.46 / yardRadius);
  const innerCorners = [place, (place + arms - 1) % arms].map((other) => centre(yardOutlines[other][0]));
  const wedge = (): string => shrunk([...innerCorners, [size / 2, size / 2]], centre(paths[place][home]), 0.06);
  return svg(
    "g",
    { class: `${COLOURS[corner]}${places.corners.includes(corner) ? "" : " empty"}` },
    svg("polygon", { class: "yard rounded", points: yard }),
    svg("circle", { class: "square", cx: x, cy: y, r: Math.min(1.55, yardRadius - 0.22) }),
    ...yards[place].map(centre).map(([cx, cy]) => svg("circle", { class: "own", cx, cy, r: 0.3 })),
    ...(home < paths[place].length ? [svg("polygon", { class: "yard", points: wedge() })] : []),
    ...steps.map((step) => square(step === 0 || step > lastTrackStep, tilted(step))),
    ...safeSteps.filter(isInArm).map((step) => sign("safe", upright(step))),
    ...starSteps.filter(isInArm).map((step) => sign("star", upright(step))),
    ...globeSteps.filter(isInArm).map((step) => sign("globe", upright(step))),
    ...(safeSteps.includes(0) ? [] : [sign("arrow", tilted(0))]),
  );
}
