// One moment of a game on the page, whether it is played or replayed.

import { BoardView } from "./board-view.js";
import { byId, html, messageOf, notify } from "./dom.js";
import { type Game, rolled } from "./game.js";
import { moveButtons, type Offer, showSides } from "./panel.js";
import { think } from "./thinker.js";
import { resultOnBoard, standings, who } from "./words.js";

const LOG_LINES = 4;

export interface Moment {
  /** The rolls played before it. */
  rolls: number;
  /** The next roll, if it is known. */
  roll?: number;
  /** What the person at the page is asked for. */
  waitingFor?: "roll" | "piece";
  offer?: Offer;
  /** Buttons in place of the moves. */
  buttons?: HTMLElement[];
  notes?: string[];
  /** For a game whose result and places are not the board's to tell, as when a player has resigned. */
  result?: string;
  /** The seats that get no place by finishing. */
  unplaced?: number[];
}

export interface Viewing {
  onPick?: (piece: number) => void;
  onRoll?: () => void;
  /** The seat that is drawn at the bottom left. */
  ownSeat?: number;
  hidesChances?: boolean;
}

export class View {
  readonly board: BoardView;
  private chances: number[][] = [];
  private judging: "idle" | "busy" | "failed" | "impossible" | "off" = "idle";
  private rolls = 0;

  constructor(
    private readonly game: Game,
    { onPick = () => {}, onRoll = () => {}, ownSeat = 0, hidesChances = false }: Viewing = {},
  ) {
    const { layout, corners, rules } = game;
    this.board = new BoardView(byId("board"), layout, corners, rules.pieces, onPick, onRoll, corners[ownSeat]);
    if (hidesChances) this.close();
  }

  /** Stops it from working out win chances, and from drawing those that are on their way. */
  close(): void {
    this.judging = "off";
  }

  /** Forgets the win chances after `rolls` rolls, which have been taken back. */
  rewind(rolls: number): void {
    this.chances = this.chances.slice(0, rolls + 1);
  }

  show({ rolls, roll, waitingFor, offer, buttons = [], notes = [], result, unplaced = [] }: Moment): void {
    const { game } = this;
    const position = game.positions[rolls];
    const isEnd = result !== undefined || (rolls === game.length && game.played.isOver);
    const marked = offer?.moves.map((move) => move.piece) ?? [];
    this.rolls = rolls;
    this.board.show(position, (isEnd ? game.played.rolls.at(-1) : roll) ?? 0, game.movingSide(rolls), marked);
    const doing =
      roll === undefined ? "to roll" : `${rolled(position, roll)}${waitingFor === "piece" ? ": pick a piece" : ""}`;
    byId("status").textContent = isEnd ? (result ?? resultOnBoard(game)) : `${who(game, position.turn)} ${doing}`;
    byId("moves").replaceChildren(...(offer ? moveButtons(game, rolls, offer) : buttons));
    const places = result === undefined ? standings(game, rolls, unplaced) : [];
    byId("notes").replaceChildren(...[...places, ...notes].map((note) => html("li", {}, note)));
    const latest = Array.from({ length: Math.min(rolls, LOG_LINES) }, (_, back) => game.story(rolls - 1 - back));
    byId("log").replaceChildren(...latest.map((story) => html("li", {}, story)));
    document.body.dataset.waiting = isEnd ? "over" : (waitingFor ?? "nothing");
    this.showSides();
    this.judge();
  }

  /** Works out the win chances that are missing. After a failure it waits to be asked again. */
  private async judge(): Promise<void> {
    const { game, chances } = this;
    if (this.judging !== "idle" || chances.length >= game.positions.length) return;
    this.judging = "busy";
    try {
      if (chances.length === 0 && !(await think("hasJudge", game.rules, game.seats.length))) return this.doWithout();
      if (chances.length === 0 && !(await think("knows", game.rules, game.seats.length))) {
        notify("The network has not learnt these rules, so its chances, hints and play are rough.");
      }
      chances.push(...(await think("chances", game.rules, game.positions.slice(chances.length))));
    } catch (error) {
      if (this.judging !== "busy") return;
      this.judging = "failed";
      // A game that cannot go on has the more urgent notice.
      if (document.body.dataset.waiting === "stuck") return;
      return notify(`No win chances: ${messageOf(error)}.`, { label: "Retry", run: () => this.retry() });
    }
    if (this.judging !== "busy") return;
    this.judging = "idle";
    this.showSides();
    this.judge();
  }

  /** On a board that no network knows, the sides are listed without chances. */
  private doWithout(): void {
    if (this.judging !== "busy") return;
    this.judging = "impossible";
    this.showSides();
  }

  private showSides(): void {
    const rolls = Math.min(this.rolls, this.game.length);
    showSides(this.game, rolls, this.judging === "impossible" ? undefined : this.chances);
  }

  retry(): void {
    if (this.judging === "failed") this.judging = "idle";
    this.judge();
  }
}
