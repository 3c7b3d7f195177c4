// Which ways and risks the board marks at a moment of a game.

import { type Game, YARD } from "./game.js";
import type { Risk, Way } from "./marks.js";
import { type Offer, offeredAccounts } from "./offer.js";

/** A smaller chance of being captured is not marked. */
const LEAST_RISK = 0.05;

/** What roll `number` moved: the piece that played it, and then those that it sent to their yards. */
export function waysOf(game: Game, number: number): Way[] {
  const { side } = game.tell(number);
  const { piece, way } = game.accountOf(number);
  const [before, after] = [game.positions[number].pieces, game.positions[number + 1].pieces];
  const ways: Way[] = piece === null ? [] : [{ kind: "made", seat: side, piece, steps: [before[side][piece], ...way] }];
  for (const [seat, steps] of before.entries()) {
    for (const [other, from] of steps.entries()) {
      const isSentBack = from !== YARD && after[seat][other] === YARD && !(seat === side && other === piece);
      if (isSentBack) ways.push({ kind: "captured", seat, piece: other, steps: [from, YARD] });
    }
  }
  return ways;
}

/** What has moved in the last round before `rolls` rolls: since the side now to move last had the turn. */
export function recentWays(game: Game, rolls: number): Way[] {
  const { turn } = game.positions[rolls];
  const isOwn = (number: number): boolean => game.positions[number].turn === turn;
  let first = rolls;
  while (first > 0 && isOwn(first - 1)) first -= 1;
  while (first > 0 && !isOwn(first - 1)) first -= 1;
  return Array.from({ length: rolls - first }, (_, index) => waysOf(game, first + index)).flat();
}

/** Where each move of an `offer` would go. The best and the played come last, and so lie on top. */
export function offeredWays(game: Game, rolls: number, offer: Offer): Way[] {
  const { side } = game.tell(rolls, offer.roll);
  const ways = offeredAccounts(game, rolls, offer).map(({ piece, way }): Way => {
    const isBest = offer.hint?.some((explained) => explained.piece === piece && explained.lost === 0);
    const otherKind = piece === offer.played ? "played" : "offered";
    const steps = [game.positions[rolls].pieces[side][piece], ...way];
    return { kind: isBest ? "best" : otherKind, seat: side, piece, steps };
  });
  return ways.sort((a, b) => Number(a.kind !== "offered") - Number(b.kind !== "offered"));
}

/** What a hint says of the danger to each piece, where it stands and where it would land. */
export function risksOf(game: Game, rolls: number, { roll, hint = [] }: Offer): Risk[] {
  const seat = game.tell(rolls, roll).side;
  const risks = hint.flatMap(({ from, to, danger_before, danger_after }) => [
    { seat, step: from, chance: danger_before },
    { seat, step: to, chance: danger_after },
  ]);
  const marked = risks.filter(({ chance }) => chance >= LEAST_RISK);
  return marked.filter((risk) => marked.find(({ step }) => step === risk.step) === risk);
}
