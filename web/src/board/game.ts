// A game on the page: who sits where, and every position so far.

import type { BoardLayout, GameRecord, Ludo, Move, Position, RuleOptions } from "../index.js";

export const PERSON = "human";
export const NETWORK = "net";
export const COLOURS = ["red", "green", "white", "blue"];
const HOME = 56;

/** The corner of each seat. */
export function cornersOf(players: number, areAdjacent = false): number[] {
  return Array.from({ length: players }, (_, seat) => (players === 2 && !areAdjacent ? 2 * seat : seat));
}

export function capitalised(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

export function placeName(step: number): string {
  if (step === HOME) return "home";
  return step < 0 ? "yard" : `step ${step}`;
}

export class Game {
  readonly rules: RuleOptions;
  readonly layout: BoardLayout;
  /** By seat. */
  readonly corners: number[];
  /** By seat: `PERSON`, a level, `NETWORK`, or a dropped file's key. */
  readonly seats: string[];
  readonly seed: number;
  readonly actions: (number | null)[] = [];
  readonly positions: Position[];

  /** Throws if the record is no legal game. */
  constructor(
    private readonly ludo: Ludo,
    record: GameRecord,
  ) {
    this.rules = ludo.rules(record.rules);
    this.seats = record.agents.map(String);
    this.layout = ludo.layout(this.rules);
    this.corners = cornersOf(this.seats.length, this.rules.adjacent);
    this.seed = record.seed;
    this.positions = [ludo.start(this.seats.length, this.seed, this.rules)];
    for (const piece of record.moves) this.play(piece);
  }

  get position(): Position {
    return this.positions[this.actions.length];
  }

  get roll(): number {
    return this.rollAt(this.actions.length);
  }

  get isOver(): boolean {
    return this.ludo.isOver(this.position, this.rules);
  }

  get record(): GameRecord {
    return { rules: this.rules, agents: this.seats, seed: this.seed, moves: this.actions };
  }

  rollAt(number: number): number {
    return this.ludo.roll(this.seed, number);
  }

  movesAt(number = this.actions.length): Move[] {
    return this.ludo.moves(this.positions[number], this.rollAt(number), this.rules).moves;
  }

  /** Whether that roll offered two different moves. */
  isChoice(number = this.actions.length): boolean {
    const steps = this.positions[number].pieces[this.movingSide(number)];
    return new Set(this.movesAt(number).map((move) => steps[move.piece])).size > 1;
  }

  /** The seat whose pieces that roll moves: a side that has finished moves its partner's. */
  movingSide(number = this.actions.length): number {
    const { pieces, turn } = this.positions[number];
    return this.rules.teams && this.hasFinished(pieces[turn]) ? turn ^ 2 : turn;
  }

  /** The seats that have won, once the game is over. */
  winners(): number[] {
    return this.places().slice(0, this.rules.teams ? 2 : 1);
  }

  private hasFinished(steps: number[]): boolean {
    return steps.every((step) => step >= this.layout.goal);
  }

  colour(seat: number): string {
    return COLOURS[this.corners[seat]];
  }

  play(piece: number | null): void {
    this.positions.push(this.ludo.play(this.position, this.roll, piece, this.rules));
    this.actions.push(piece);
  }

  /** The number of a person's last real choice, or -1. */
  lastChoice(): number {
    return this.actions.findLastIndex(
      (_, number) => this.seats[this.positions[number].turn] === PERSON && this.isChoice(number),
    );
  }

  rewind(rolls: number): void {
    this.actions.length = rolls;
    this.positions.length = rolls + 1;
  }

  /** The seats that had finished after `rolls` rolls, first to last. Partners finish together. */
  places(rolls = this.actions.length): number[] {
    const isDone = (pieces: number[][], seat: number): boolean =>
      this.hasFinished(pieces[seat]) && (!this.rules.teams || this.hasFinished(pieces[seat ^ 2]));
    const finishedAt = this.seats.map((_, seat) => this.positions.findIndex(({ pieces }) => isDone(pieces, seat)));
    const seats = [...this.seats.keys()];
    const done = seats
      .filter((seat) => finishedAt[seat] >= 0 && finishedAt[seat] <= rolls)
      .sort((a, b) => finishedAt[a] - finishedAt[b]);
    return this.rules.play_on && done.length === seats.length - 1
      ? [...done, ...seats.filter((seat) => !done.includes(seat))]
      : done;
  }

  /** A move of roll `number` in words. */
  describe(move: Move, number = this.actions.length): string {
    const side = this.movingSide(number);
    const [from, to] = [this.positions[number].pieces[side][move.piece], move.position.pieces[side][move.piece]];
    const victims = [...new Set(move.captured.map(({ seat }) => this.colour(seat)))].join(" and ");
    const path = from < 0 ? "enters" : `${placeName(from)} → ${to < 0 ? "rebounds to the yard" : placeName(to)}`;
    return victims ? `${path}, captures ${victims}` : path;
  }

  /** What happened at roll `number`, with the reason if it passed. */
  story(number: number): string {
    const [position, roll] = [this.positions[number], this.rollAt(number)];
    const move = this.movesAt(number).find(({ piece }) => piece === this.actions[number]);
    const opening = `${capitalised(this.colour(position.turn))} rolled ${roll}`;
    const owner = this.movingSide(number) === position.turn ? "" : `${this.colour(this.movingSide(number))}'s `;
    if (move) return `${opening}: ${owner}piece ${move.piece + 1} ${this.describe(move, number)}.`;
    return `${opening} and could not move: ${this.ludo.whyPass(position, roll, this.rules)}.`;
  }
}
