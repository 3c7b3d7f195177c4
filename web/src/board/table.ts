// The flow of a game that is played on this page.

import type { Explanation, GameRecord, Review } from "../index.js";
import { clearOldNews, messageOf, notify, percent } from "./dom.js";
import { MissingFile, prepare } from "./evaluators.js";
import { setAvailable } from "./focus.js";
import { type Game, PERSON } from "./game.js";
import { newsSince } from "./news.js";
import { mistakeButtons, notableMistakes, showReview } from "./review.js";
import { type Sitting, saveSitting } from "./saved-game.js";
import { say } from "./speech.js";
import { countGame } from "./tally.js";
import { think } from "./thinker.js";
import { View } from "./view.js";

export interface Exits {
  /** Another tab has gone on with the game. */
  takenOver: () => void;
  /** The person wants to open a file that the game needs. */
  openFile: () => void;
  /** The person wants to see the moment after `rolls` rolls. */
  replay: (rolls: number, review?: Review) => void;
}

export class Table {
  readonly game: Game;
  readonly view: View;
  private hint?: Explanation[];
  private review?: Review;
  private waitingFor?: "roll" | "piece";
  /** Raised whenever the game is taken elsewhere, which ends whatever was under way. */
  private era = 0;
  /** The number of the first roll that no person has seen and gone on from. */
  private unseenFrom: number;

  constructor(
    private readonly sitting: Sitting,
    private readonly exits: Exits,
  ) {
    this.game = sitting.game;
    // On a board that the shipped network lacks, a seated file is the judge too. A failure is told when it is to move.
    for (const seat of this.game.seats) prepare(seat).catch(() => {});
    this.view = new View(this.game, { onRoll: () => this.roll() });
    this.unseenFrom = sitting.byHand.at(-1) ?? 0;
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
      const retry = { label: "Retry", run: (): void => this.resume() };
      const open = {
        label: "Open its file",
        run: (): void => {
          this.exits.openFile();
          // The notice comes back, in case no file is picked.
          this.resume();
        },
      };
      const remedy = error instanceof MissingFile ? open : retry;
      notify(`${isOver ? "No review" : "The game cannot go on"}: ${messageOf(error)}.`, remedy);
    });
  }

  roll(): void {
    if (this.waitingFor !== "roll") return;
    clearOldNews();
    this.unseenFrom = this.game.length;
    this.sitting.rolled = true;
    this.resume();
  }

  private pick(piece: number): void {
    if (this.waitingFor !== "piece") return;
    clearOldNews();
    this.unseenFrom = this.game.length;
    this.resume(piece);
  }

  /** Takes back the last move that was made by hand, and all that followed. */
  undo(): void {
    const number = this.sitting.byHand.pop();
    if (number === undefined) return;
    this.game.rewind(number);
    this.view.rewind(number);
    say("Your last move was taken back.");
    this.unseenFrom = number;
    this.sitting.hinted = this.sitting.hinted.filter((hinted) => hinted <= number);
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
    const { era, game, sitting } = this;
    try {
      const hint = await think("explain", game.rules, game.played.position, game.played.roll);
      if (era !== this.era || this.hint) return;
      this.hint = hint;
      if (!sitting.hinted.includes(game.length)) {
        sitting.hinted.push(game.length);
        sitting.hints += 1;
      }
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
      const { roll } = played;
      if (piece === undefined) {
        this.waitingFor = this.whatIsAsked();
        sitting.rolled ||= this.waitingFor === "piece";
        // It is shown first, so that a game which another tab has taken over is still drawn.
        this.show();
        if (!this.save() || this.waitingFor) return;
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
      await this.view.animate(sitting.fast ? 35 : 110);
      if (era !== this.era) return;
    }
    this.show();
    if (!this.save()) return;
    this.count();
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
    const { isOver } = game.played;
    const onPick = (piece: number): void => this.pick(piece);
    const open = (number: number): void => this.exits.replay(number, review);
    const isPerson = (seat: number): boolean => game.seats[seat] === PERSON;
    this.view.show({
      rolls: game.length,
      roll,
      waitingFor,
      offer: waitingFor === "piece" ? { roll: game.played.roll, hint, onPick } : undefined,
      buttons: review && mistakeButtons(game, review, open),
      // At the end only the last roll matters.
      news: newsSince(game, isOver ? game.length - 1 : this.unseenFrom, isPerson, roll !== undefined),
      notes: isOver ? this.closingNotes() : [],
      mistakes: notableMistakes(game, review),
      onOpen: isOver ? open : undefined,
    });
    showReview(game, review, open);
    setAvailable("roll", waitingFor === "roll");
    setAvailable("hint", waitingFor === "piece");
    setAvailable("undo", this.sitting.byHand.length > 0);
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

  /** Tallies such a game as soon as its first place is taken. If the tally could not be stored then, it tries again. */
  private count(): void {
    const { game, sitting } = this;
    const seat = this.onlyPerson();
    if (sitting.counted === true || seat === undefined || game.winners().length === 0) return;
    sitting.counted ||= this.outcome(seat);
    const partner = game.rules.teams ? seat ^ 2 : undefined;
    countGame({
      id: sitting.id,
      opponents: game.seats.filter((_, other) => other !== seat && other !== partner),
      partner: partner === undefined ? undefined : game.seats[partner],
      players: game.seats.length,
      won: sitting.counted === "won",
      hints: sitting.hints,
    });
    this.save();
  }
}
