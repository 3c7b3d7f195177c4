// The flow of a game that is played on this page.

import type { Explanation, GameRecord, Review } from "../index.js";
import { byId, clearOldNews, messageOf, notify, percent } from "./dom.js";
import { prepare } from "./evaluators.js";
import { type Game, PERSON } from "./game.js";
import { mistakeButtons, showReview } from "./review.js";
import { type Sitting, saveSitting } from "./saved-game.js";
import { countGame } from "./tally.js";
import { think } from "./thinker.js";
import { View } from "./view.js";

export interface Exits {
  /** Another tab has gone on with the game. */
  takenOver: () => void;
  /** The person wants to see the moment after `rolls` rolls. */
  replay: (rolls: number, review: Review) => void;
}

export class Table {
  readonly game: Game;
  private readonly view: View;
  private hint?: Explanation[];
  private review?: Review;
  private waitingFor?: "roll" | "piece";
  /** Raised whenever the game is taken elsewhere, which ends whatever was under way. */
  private era = 0;

  constructor(
    private readonly sitting: Sitting,
    private readonly exits: Exits,
  ) {
    this.game = sitting.game;
    // On a board that the shipped network lacks, a seated file is the judge too. A failure is told when it is to move.
    for (const seat of this.game.seats) prepare(seat).catch(() => {});
    this.view = new View(this.game, { onPick: (piece) => this.pick(piece), onRoll: () => this.roll() });
  }

  close(): void {
    this.interrupt();
    this.view.close();
  }

  /** Plays on, first with `piece` if given, until a person must act or the game ends. */
  resume(piece?: number): void {
    this.interrupt();
    const { era } = this;
    this.playOn(era, piece).catch((error) => {
      if (era !== this.era) return;
      const isOver = this.game.played.isOver;
      if (!isOver) document.body.dataset.waiting = "stuck";
      const run = (): void => {
        this.view.retry();
        this.resume();
      };
      notify(`${isOver ? "No review" : "The game cannot go on"}: ${messageOf(error)}.`, { label: "Retry", run });
    });
  }

  roll(): void {
    if (this.waitingFor !== "roll") return;
    clearOldNews();
    this.sitting.rolled = true;
    this.resume();
  }

  pick(piece: number): void {
    const { game } = this;
    if (this.waitingFor !== "piece" || !game.played.moves(game.played.roll).some((move) => move.piece === piece))
      return;
    clearOldNews();
    this.resume(piece);
  }

  /** Takes back the last move that was made by hand, and all that followed. */
  undo(): void {
    const number = this.sitting.byHand.pop();
    if (number === undefined) return;
    this.game.rewind(number);
    this.view.rewind(number);
    this.sitting.rolled = true;
    this.resume();
  }

  setFast(isFast: boolean): void {
    this.sitting.fast = isFast;
    // Fast mode then plays a forced move that was waiting.
    if (isFast) this.sitting.rolled = false;
    this.resume();
  }

  async askHint(): Promise<void> {
    if (this.waitingFor !== "piece" || this.hint) return;
    const { era, game } = this;
    try {
      const hint = await think("explain", game.rules, game.played.position, game.played.roll);
      if (era !== this.era || this.hint) return;
      this.hint = hint;
      this.sitting.hints += 1;
      if (this.save()) this.show();
    } catch (error) {
      if (era === this.era) notify(`No hint: ${messageOf(error)}.`, { label: "Retry", run: () => this.askHint() });
    }
  }

  private interrupt(): void {
    this.era += 1;
    this.waitingFor = undefined;
    this.hint = undefined;
    this.review = undefined;
  }

  /** Returns whether this tab may go on. */
  private save(): boolean {
    const isOurs = saveSitting(this.sitting);
    if (!isOurs) this.exits.takenOver();
    return isOurs;
  }

  private async playOn(era: number, picked?: number): Promise<void> {
    const { game, sitting } = this;
    const { played } = game;
    for (let piece: number | null | undefined = picked; !played.isOver; piece = undefined) {
      const { position, roll } = played;
      if (piece === undefined) {
        this.waitingFor = this.whatIsAsked();
        sitting.rolled ||= this.waitingFor === "piece";
        if (!this.save()) return;
        this.show();
        if (this.waitingFor) return;
        [piece] = await Promise.all([
          this.choose(),
          new Promise((resolve) => setTimeout(resolve, sitting.fast ? 40 : 600)),
        ]);
        if (era !== this.era) return;
      } else {
        sitting.byHand.push(game.length);
        this.show();
      }
      played.play(roll, piece);
      sitting.rolled = false;
      if (!this.save()) return;
      this.count();
      await this.view.board.animate(position, played.position, sitting.fast ? 35 : 110);
      if (era !== this.era) return;
    }
    if (!this.save()) return;
    this.count();
    this.show();
    const review = await think("review", game.rules, played.record);
    if (era !== this.era) return;
    this.review = review;
    this.show();
  }

  /** What the game needs of a person now. Fast mode rolls, and plays forced moves that have not been shown. */
  private whatIsAsked(): "roll" | "piece" | undefined {
    const { game, sitting } = this;
    const { position, roll } = game.played;
    if (game.seats[position.turn] !== PERSON) return undefined;
    if (sitting.rolled || (position.bonus && !sitting.fast))
      return game.played.moves(roll).length > 0 ? "piece" : undefined;
    if (!sitting.fast) return "roll";
    return game.isChoice(game.length, roll) ? "piece" : undefined;
  }

  private async choose(): Promise<number | null> {
    const { game } = this;
    const { position, roll, record } = game.played;
    const seat = game.seats[position.turn];
    const moves = game.played.moves(roll);
    if (seat === PERSON || moves.length < 2) return moves[0]?.piece ?? null;
    await prepare(seat);
    // The roll's number seeds the computer's own randomness, so that undoing meets the same replies.
    const seed = ((record as GameRecord).seed % 2 ** 32) * 2 ** 16 + game.length;
    return think("choose", seat, game.rules, position, roll, seed);
  }

  private show(): void {
    const { game, waitingFor, hint, review } = this;
    const roll = waitingFor === "roll" || game.played.isOver ? undefined : game.played.roll;
    const onPick = (piece: number): void => this.pick(piece);
    const offer = waitingFor === "piece" ? { moves: game.played.moves(game.played.roll), hint, onPick } : undefined;
    const open = (number: number): unknown => review && this.exits.replay(number, review);
    const buttons = review && mistakeButtons(game, review, open);
    const notes = game.played.isOver ? this.closingNotes() : this.passes();
    this.view.show({ rolls: game.length, roll, waitingFor, offer, buttons, notes });
    showReview(game, review, open);
    byId<HTMLButtonElement>("roll").disabled = waitingFor !== "roll";
    byId<HTMLButtonElement>("hint").disabled = waitingFor !== "piece";
    byId<HTMLButtonElement>("undo").disabled = this.sitting.byHand.length === 0;
  }

  /** Why each person's roll passed, until that person acts again. The latest comes first. */
  private passes(): string[] {
    const { game, sitting } = this;
    const settled = new Set<number>(sitting.rolled && !sitting.fast ? [game.played.position.turn] : []);
    const stories = [];
    for (let number = game.length - 1; number >= 0; number--) {
      const seat = game.positions[number].turn;
      if (game.seats[seat] !== PERSON || settled.has(seat)) continue;
      const isPass = game.played.pieces[number] === null;
      if (isPass) stories.push(game.story(number));
      if (isPass || sitting.byHand.includes(number)) settled.add(seat);
    }
    return stories;
  }

  private closingNotes(): string[] {
    const { counted } = this.sitting;
    const seat = this.onlyPerson();
    if (seat === undefined) return [];
    const notes = [];
    if (typeof counted === "string" && counted !== this.outcome(seat)) {
      notes.push(`The tally keeps this game's first result, before the undo: ${counted}.`);
    }
    if (this.review) notes.push(`Your accuracy was ${percent(this.review.sides[seat].accuracy)}.`);
    return notes;
  }

  /** The person's seat, in a game of one person against computers. */
  private onlyPerson(): number | undefined {
    const seat = this.game.seats.indexOf(PERSON);
    return seat >= 0 && seat === this.game.seats.lastIndexOf(PERSON) ? seat : undefined;
  }

  private outcome(seat: number): "won" | "lost" {
    return this.game.winners().includes(seat) ? "won" : "lost";
  }

  /** Tallies such a game as soon as its first place is taken. */
  private count(): void {
    const { game, sitting } = this;
    const seat = this.onlyPerson();
    if (sitting.counted || seat === undefined || game.winners().length === 0) return;
    sitting.counted = this.outcome(seat);
    const opponents = game.seats.filter((other) => other !== PERSON);
    countGame({
      id: sitting.id,
      opponents,
      players: game.seats.length,
      won: sitting.counted === "won",
      hints: sitting.hints,
    });
    this.save();
  }
}
