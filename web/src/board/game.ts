// A game on the page: who sits where, and every position so far.

import type { GameRecord, Ludo, Move, Position, RuleOptions } from "../index.js";

export const PERSON = "human";
export const NETWORK = "net";
export const COLOURS = ["red", "green", "white", "blue"];
const HOME = 56;

export function cornerOf(players: number, seat: number): number {
  return players === 2 ? 2 * seat : seat;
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
    const { pieces, turn } = this.positions[number];
    return new Set(this.movesAt(number).map((move) => pieces[turn][move.piece])).size > 1;
  }

  colour(seat: number): string {
    return COLOURS[cornerOf(this.seats.length, seat)];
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

  /** The seats that had finished after `rolls` rolls, first to last. */
  places(rolls = this.actions.length): number[] {
    const isHome = (side: number[]): boolean => side.every((step) => step === HOME);
    const finishedAt = this.seats.map((_, seat) => this.positions.findIndex(({ pieces }) => isHome(pieces[seat])));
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
    const { pieces, turn } = this.positions[number];
    const [from, to] = [pieces[turn][move.piece], move.position.pieces[turn][move.piece]];
    const victims = [...new Set(move.captured.map(({ seat }) => this.colour(seat)))].join(" and ");
    const path = from < 0 ? "enters" : `${placeName(from)} → ${to < 0 ? "rebounds to the yard" : placeName(to)}`;
    return victims ? `${path}, captures ${victims}` : path;
  }

  /** What happened at roll `number`, with the reason if it passed. */
  story(number: number): string {
    const [position, roll] = [this.positions[number], this.rollAt(number)];
    const move = this.movesAt(number).find(({ piece }) => piece === this.actions[number]);
    const opening = `${capitalised(this.colour(position.turn))} rolled ${roll}`;
    if (move) return `${opening}: piece ${move.piece + 1} ${this.describe(move, number)}.`;
    return `${opening} and could not move: ${this.ludo.whyPass(position, roll, this.rules)}.`;
  }
}
