// The flow of a game, played or replayed.

import { BoardView } from "./board-view.js";
import { byId, html, messageOf, notify } from "./dom.js";
import { seatName } from "./evaluators.js";
import { capitalised, type Game, PERSON } from "./game.js";
import { showMoves, showSides } from "./panel.js";
import { countGame } from "./tally.js";
import { think } from "./thinker.js";

/** What is kept of a game beside its record. */
export interface Progress {
  /** Whether the person to move has thrown the die. */
  rolled: boolean;
  hints: number;
  /** Whether it is in the tally, so that undoing the last move cannot count it twice. */
  counted: boolean;
}

export class Table {
  private readonly board: BoardView;
  private chances: number[][] = [];
  private hint: (number | null)[] = [];
  private waitingFor: "roll" | "piece" | "nothing" = "nothing";
  /** Raised whenever the game is taken elsewhere, which ends whatever was under way. */
  private era = 0;

  /** Without `onChange` the table only replays. */
  constructor(
    readonly game: Game,
    readonly progress: Progress,
    private readonly onChange?: () => void,
  ) {
    this.board = new BoardView(
      byId("board"),
      game.layout,
      game.corners,
      game.rules.pieces,
      (piece) => this.pick(piece),
      () => this.roll(),
    );
  }

  close(): void {
    this.era += 1;
    this.waitingFor = "nothing";
  }

  /** Plays on, first with `piece` if given, until a person must act or the game ends. */
  resume(piece?: number): void {
    this.close();
    this.playOn(this.era, piece).catch((error) => notify(`The game cannot go on: ${messageOf(error)}`));
  }

  roll(): void {
    if (this.waitingFor !== "roll") return;
    this.progress.rolled = true;
    this.resume();
  }

  pick(piece: number): void {
    if (this.waitingFor === "piece" && this.game.movesAt().some((move) => move.piece === piece)) this.resume(piece);
  }

  undo(): void {
    const number = this.game.lastChoice();
    if (number < 0 || !this.onChange) return;
    this.game.rewind(number);
    this.chances = this.chances.slice(0, number + 1);
    this.progress.rolled = true;
    this.resume();
  }

  async askHint(): Promise<void> {
    if (this.waitingFor !== "piece" || this.hint.length > 0) return;
    const { era, game } = this;
    const values = await think("moveValues", game.rules, game.position, game.roll);
    if (era !== this.era || this.hint.length > 0) return;
    this.hint = values;
    this.progress.hints += 1;
    this.show();
  }

  /** Shows the moment after `rolls` rolls, with the roll that comes next. */
  show(rolls = this.game.actions.length): void {
    const { game, waitingFor } = this;
    const [position, isEnd] = [game.positions[rolls], rolls === game.actions.length && game.isOver];
    const movable = waitingFor === "piece" ? game.movesAt().map((move) => move.piece) : [];
    const roll = waitingFor === "roll" ? 0 : game.rollAt(isEnd ? rolls - 1 : rolls);
    this.board.show(position, roll, game.movingSide(rolls), movable);
    showMoves(game, waitingFor === "piece", this.hint, (piece) => this.pick(piece));
    const who = (seat: number): string => `${capitalised(game.colour(seat))} (${seatName(game.seats[seat])})`;
    const doing = {
      roll: "to roll",
      piece: `rolled ${game.rollAt(rolls)}: pick a piece`,
      nothing: `rolled ${game.rollAt(rolls)}`,
    }[waitingFor];
    const result = (): string => `${game.winners().map(who).join(" and ")} ${game.rules.teams ? "win" : "wins"}!`;
    byId("status").textContent = isEnd ? result() : `${who(position.turn)} ${doing}`;
    byId("log").replaceChildren(
      ...[1, 2, 3, 4].filter((back) => back <= rolls).map((back) => html("li", {}, game.story(rolls - back))),
    );
    byId("roll").hidden = waitingFor !== "roll";
    byId<HTMLButtonElement>("hint").disabled = waitingFor !== "piece";
    byId<HTMLButtonElement>("undo").disabled = game.lastChoice() < 0;
    document.body.dataset.waiting = isEnd ? "over" : waitingFor;
    this.showChances(rolls).catch((error) => notify(`No win chances: ${messageOf(error)}`));
    this.onChange?.();
  }

  private async showChances(rolls: number): Promise<void> {
    const { era, game, chances } = this;
    showSides(game, rolls, chances);
    const known = chances.length;
    if (known >= game.positions.length) return;
    const more = await think("chances", game.rules, game.positions.slice(known));
    if (era !== this.era) return;
    chances.splice(known, more.length, ...more);
    showSides(game, this.onChange ? game.actions.length : byId<HTMLInputElement>("moment").valueAsNumber, chances);
  }

  private async playOn(era: number, picked?: number): Promise<void> {
    const { game, progress } = this;
    this.hint = [];
    for (let piece: number | null | undefined = picked; !game.isOver; piece = undefined) {
      const [isFast, { position, roll }] = [byId<HTMLInputElement>("fast").checked, game];
      const [seat, moves] = [game.seats[position.turn], game.movesAt()];
      if (piece === undefined && seat === PERSON) {
        if (!progress.rolled && !isFast) this.waitingFor = "roll";
        else if (isFast ? game.isChoice() : moves.length > 0) this.waitingFor = "piece";
      }
      this.show();
      if (this.waitingFor !== "nothing") return;
      if (piece === undefined) {
        // The roll's number seeds a level's own randomness, so that undoing meets the same replies.
        const seed = (game.seed % 2 ** 32) * 2 ** 16 + game.actions.length;
        const choice =
          seat === PERSON ? (moves[0]?.piece ?? null) : think("choose", seat, game.rules, position, roll, seed);
        [piece] = await Promise.all([choice, new Promise((resolve) => setTimeout(resolve, isFast ? 40 : 600))]);
        if (era !== this.era) return;
      }
      game.play(piece);
      progress.rolled = false;
      this.onChange?.();
      if (!matchMedia("(prefers-reduced-motion: reduce)").matches)
        await this.board.animate(position, game.position, isFast ? 35 : 110);
      if (era !== this.era) return;
    }
    this.count();
    this.show();
  }

  /** Only a game of one person against computers goes into the tally. */
  private count(): void {
    const { game, progress } = this;
    const others = game.seats.filter((seat) => seat !== PERSON);
    if (progress.counted || others.length !== game.seats.length - 1) return;
    progress.counted = true;
    countGame(
      [...new Set(others.map(seatName))].sort().join(" + "),
      game.seats.length,
      game.winners().some((seat) => game.seats[seat] === PERSON),
      progress.hints,
    );
  }
}
