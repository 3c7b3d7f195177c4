// One moment of a game on the page, whether it is played or replayed.

import type { Mistake } from "../index.js";
import { BoardView } from "./board-view.js";
import { showChart } from "./chart.js";
import { byId, html } from "./dom.js";
import { replaceMoves } from "./focus.js";
import { type Game, rolled } from "./game.js";
import { Judge } from "./judge.js";
import { advice, moveButtons, type Offer } from "./offer.js";
import { showSides } from "./panel.js";
import { Places } from "./places.js";
import { showRules } from "./rules-card.js";
import { say } from "./speech.js";
import { offeredWays, recentWays, risksOf, waysOf } from "./ways.js";
import { whereabouts } from "./whereabouts.js";
import { resultOnBoard, standings, who } from "./words.js";

const LOG_LINES = 40;
/** After a longer leap, a screen reader hears only the last rolls. */
const ROLLS_READ_OUT = 12;

export interface Moment {
  /** The rolls played before it. */
  rolls: number;
  /** The next roll, if it is known. */
  roll?: number;
  /** What the person at the page is asked for. */
  waitingFor?: "roll" | "piece";
  isReplay?: boolean;
  offer?: Offer;
  /** Buttons in place of the moves. */
  buttons?: HTMLElement[];
  /** Stories of recent rolls that must be seen. */
  news?: string[];
  notes?: string[];
  /** For a game whose result and places are not the board's to tell, as when a player has resigned. */
  result?: string;
  /** The seats that get no place by finishing. */
  unplaced?: number[];
  /** Those that the chart marks, and what opens a moment of the chart. */
  mistakes?: Mistake[];
  onOpen?: (rolls: number) => void;
}

export interface Viewing {
  onRoll?: () => void;
  /** The seat that is drawn at the bottom left. */
  ownSeat?: number;
  hidesChances?: boolean;
}

function listItems(id: string, lines: string[]): void {
  byId(id).replaceChildren(...lines.map((line) => html("li", {}, line)));
}

export class View {
  private readonly board: BoardView;
  private readonly judge: Judge;
  private moment?: Moment;
  /** What has been read out about the moment that is shown. */
  private said: string[] = [];

  constructor(
    private readonly game: Game,
    { onRoll = () => {}, ownSeat = 0, hidesChances = false }: Viewing = {},
  ) {
    const { layout, corners, rules } = game;
    const onTap = (piece?: number): void => {
      if (this.moment?.waitingFor === "roll") onRoll();
      else if (piece !== undefined) this.pick(piece);
    };
    this.board = new BoardView(byId("board"), new Places(layout, corners, corners[ownSeat]), rules.pieces, onTap);
    this.judge = new Judge(game, () => this.showChances());
    if (hidesChances) this.close();
    showRules(game);
  }

  /** Stops it from working out win chances, and from drawing those that are on their way. */
  close(): void {
    this.judge.close();
  }

  /** Forgets the win chances after `rolls` rolls, which have been taken back. */
  rewind(rolls: number): void {
    this.judge.rewind(rolls);
  }

  /** Walks the pieces that the last roll moved. */
  animate(stepTime: number): Promise<void> {
    return this.board.animate(waysOf(this.game, this.game.length - 1), stepTime);
  }

  /** Plays `piece` if that is on offer, or else says what holds it back. */
  pick(piece: number): void {
    if (!this.moment?.offer) return;
    const { rolls, offer } = this.moment;
    const obstacle = this.game.tell(rolls, offer.roll).obstacles[piece];
    if (obstacle === null) offer.onPick?.(piece);
    if (!obstacle) return;
    byId("why").textContent = `Piece ${piece + 1} cannot move: ${obstacle}.`;
    say(byId("why").textContent);
  }

  show(moment: Moment): void {
    const { game } = this;
    const { rolls, roll, waitingFor, offer, buttons = [], news = [], notes = [], result, unplaced = [] } = moment;
    const position = game.positions[rolls];
    const isEnd = result !== undefined || (rolls === game.length && game.played.isOver);
    const asked = waitingFor === "piece" ? ": pick a piece" : "";
    const doing = roll === undefined ? "to roll" : rolled(position, roll) + asked;
    const status = isEnd ? (result ?? resultOnBoard(game)) : `${who(game, position.turn)} ${doing}`;
    const why = isEnd ? "" : this.explanation(moment);
    const remarks = [...(result === undefined ? standings(game, rolls, unplaced) : []), ...notes];
    const look = (piece?: number): void => this.board.highlight(piece);

    this.showBoard(moment, isEnd);
    byId("status").textContent = status;
    byId("why").textContent = why;
    replaceMoves(offer ? moveButtons(game, rolls, offer, look) : buttons, waitingFor === "piece");
    byId("moves").classList.toggle("explained", offer?.hint !== undefined);
    listItems("notes", [...remarks, ...news]);
    listItems("log", this.stories(rolls - LOG_LINES, rolls).reverse());
    listItems("whereabouts", whereabouts(game, rolls));
    document.body.dataset.waiting = isEnd ? "over" : (waitingFor ?? "nothing");
    const prompt = isEnd || waitingFor ? [status, why] : [];
    this.speak(moment, [...prompt, ...remarks, advice(offer?.hint ?? [])]);
    this.moment = moment;
    this.showChances();
    this.judge.catchUp();
  }

  /** Whose pieces the mover plays, and why there is no other move. */
  private explanation({ rolls, roll, offer, waitingFor }: Moment): string {
    if (!offer && !waitingFor) return "";
    const { for_partner, forced } = this.game.tell(rolls, roll ?? (this.game.positions[rolls].bonus || 1));
    return [for_partner, offer && forced].filter(Boolean).join(" ");
  }

  private showBoard({ rolls, roll, offer, isReplay }: Moment, isEnd: boolean): void {
    const { game } = this;
    const ahead = offer ? offeredWays(game, rolls, offer) : [];
    const movable = offer ? game.movesAt(rolls, offer.roll).map(({ piece }) => piece) : [];
    this.board.show({
      position: game.positions[rolls],
      roll: (isEnd ? game.played.rolls.at(-1) : roll) ?? 0,
      side: game.movingSide(rolls),
      movable,
      // A replay has the played and the better move to show, and no room for more.
      ways: [...(isReplay && offer ? [] : recentWays(game, rolls)), ...ahead],
      risks: offer ? risksOf(game, rolls, offer) : [],
    });
  }

  private stories(first: number, end: number): string[] {
    const length = end - Math.max(first, 0);
    return Array.from({ length }, (_, index) => this.game.story(end - length + index));
  }

  /** Reads out the rolls since the last moment, and then those of the `lines` that have not been said. */
  private speak({ rolls, isReplay }: Moment, lines: string[]): void {
    const shown = this.moment?.rolls ?? rolls;
    if (!isReplay) say(...this.stories(Math.max(shown, rolls - ROLLS_READ_OUT), rolls));
    say(...lines.filter((line) => !this.said.includes(line)));
    this.said = lines;
  }

  private showChances(): void {
    const { game, judge } = this;
    const { mistakes = [], onOpen } = this.moment ?? {};
    const rolls = Math.min(this.moment?.rolls ?? 0, game.length);
    showSides(game, rolls, judge.chances);
    byId("chart").toggleAttribute("hidden", !judge.chances);
    showChart(game, { rolls, chances: judge.chances ?? [], mistakes, onOpen: judge.chances && onOpen });
  }
}
