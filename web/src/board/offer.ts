// The moves of one roll as buttons, with a hint's reasons.

import type { Explanation, Reason } from "../index.js";
import { html, percent, unseen } from "./dom.js";
import { capitalised, type Game } from "./game.js";
import type { Account } from "./teller.js";
import { placeInWords } from "./whereabouts.js";
import { points } from "./words.js";

const REASONS_SHOWN = 2;
/** Moves that are nearer than this are as good as each other, for all that the network can tell. */
const CLOSE = 0.002;

export interface Offer {
  roll: number;
  /** Each move's worth and reasons, once they are asked for. */
  hint?: Explanation[];
  /** In a replay, the piece that moved. */
  played?: number | null;
  /** Without it the moves are only shown. */
  onPick?: (piece: number) => void;
}

type MoveAccount = Account & { piece: number };

/** The different moves. Of pieces that stand together, one speaks for all. */
export function offeredAccounts(game: Game, rolls: number, { roll, played }: Offer): MoveAccount[] {
  const { side, accounts } = game.tell(rolls, roll);
  const steps = game.positions[rolls].pieces[side];
  const moves = accounts.filter((account): account is MoveAccount => account.piece !== null);
  return moves.filter((move) => {
    const together = moves.filter(({ piece }) => steps[piece] === steps[move.piece]);
    return move === (together.find(({ piece }) => piece === played) ?? together[0]);
  });
}

/** A move's worth beside the best, and why, in sentences. */
function verdict(explained: Explanation, hint: Explanation[]): string {
  const { piece, lost, reasons, compared_with } = explained;
  const rival = hint.find((other) => other.piece === compared_with);
  if (!rival) return hint.some(({ from }) => from !== explained.from) ? "All moves are as good." : "The only move.";
  const gap = Math.abs(lost - rival.lost);
  const sentence = (reason: Reason): string =>
    `It ${reason.words.replace("another piece", reason.piece === null || reason.piece === piece ? "$&" : `piece ${reason.piece + 1}`)}.`;
  const why = reasons.slice(0, REASONS_SHOWN).map(sentence).join(" ");
  const noReason = gap < CLOSE ? "" : "No single fact on the board shows why: the network weighs the whole position.";
  const worth = gap < CLOSE ? "About as good as the best." : `${points(gap)} points worse.`;
  const lead = gap < CLOSE ? "just ahead of" : `${points(gap)} points ahead of`;
  return `${lost === 0 ? `Best, ${lead} piece ${rival.piece + 1}.` : worth} ${why || noReason}`.trim();
}

/** The best move of a hint and why, to be read out. */
export function advice(hint: Explanation[]): string {
  const best = hint.find(({ lost }) => lost === 0);
  return best ? `Piece ${best.piece + 1}, ${percent(best.win, 1)} to win. ${verdict(best, hint)}` : "";
}

/** A button for each move after `rolls` rolls, with a hint the best first. `onLook` gets the piece of the one that is pointed at, or nothing. */
export function moveButtons(game: Game, rolls: number, offer: Offer, onLook: (piece?: number) => void): HTMLElement[] {
  const { roll, hint = [], played, onPick } = offer;
  const { side } = game.tell(rolls, roll);
  const lostBy = ({ piece }: Account): number => hint.find((other) => other.piece === piece)?.lost ?? 0;
  const accounts = offeredAccounts(game, rolls, offer).sort((a, b) => lostBy(a) - lostBy(b));
  return accounts.map(({ piece, action }) => {
    const explained = hint.find((other) => other.piece === piece);
    const place = placeInWords(game, game.positions[rolls].pieces[side][piece]);
    const details = [
      ...(piece === played ? ["This was played."] : []),
      ...(explained ? [verdict(explained, hint)] : []),
    ];
    const button = html(
      "button",
      { type: "button", "data-piece": piece, "aria-disabled": String(onPick === undefined) },
      unseen("Piece "),
      html("kbd", {}, String(piece + 1)),
      unseen(`, ${place}: `),
      html("span", { class: "action" }, capitalised(action)),
      ...(explained ? [html("span", { class: "value" }, unseen(", "), percent(explained.win, 1), " to win")] : []),
      ...(details.length > 0 ? [html("small", {}, unseen(". "), details.join(" "))] : []),
    );
    button.classList.toggle("best", explained?.lost === 0);
    button.classList.toggle("played", piece === played);
    button.onclick = (): void => onPick?.(piece);
    button.onpointermove = ({ pointerType }): void => onLook(pointerType === "mouse" ? piece : undefined);
    button.onpointerleave = (): void => onLook();
    // The first move gets the focus by itself, and all must be seen then.
    button.onfocus = ({ relatedTarget }): void =>
      onLook(button.parentNode?.contains(relatedTarget as Node | null) ? piece : undefined);
    button.onblur = (): void => onLook();
    return button;
  });
}
