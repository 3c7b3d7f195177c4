// A game on the page: who sits where, and every position so far.

import type { BoardLayout, Move, Game as Played, Position, RuleOptions } from "../index.js";
import type { Engine } from "./engine.js";
import type { Account, Telling } from "./teller.js";

export const PERSON = "human";
export const NETWORK = "net";
export const COLOURS = ["red", "green", "white", "blue", "yellow", "purple"];
export const YARD = -1;
export const TEAM_PLAYERS = 4;

/** The corner of each seat. */
export function cornersOf(players: number, areAdjacent = false): number[] {
  return Array.from({ length: players }, (_, seat) => (players === 2 && !areAdjacent ? 2 * seat : seat));
}

/** Online tables and records have their own names for a person. */
export function isPerson(seat: string): boolean {
  return seat === PERSON || seat === "person" || seat.startsWith("person:");
}

export function capitalised(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** What the side to move has to play, in words. */
export function rolled({ bonus }: Position, roll: number): string {
  return bonus ? `got a bonus of ${roll}` : `rolled ${roll}`;
}

export class Game {
  readonly rules: RuleOptions;
  readonly layout: BoardLayout;
  /** By seat. */
  readonly corners: number[];
  /** By seat: `PERSON`, a level, `NETWORK` with any skill, or a dropped file's key. */
  readonly seats: string[];
  /** By position, which an undo replaces, and by roll. */
  private readonly tellings = new WeakMap<Position, Telling[]>();

  constructor(
    readonly engine: Engine,
    readonly played: Played,
  ) {
    this.rules = played.rules;
    this.seats = played.agents;
    this.layout = engine.ludo.layout(this.rules, this.seats.length);
    this.corners = cornersOf(this.seats.length, this.rules.adjacent);
  }

  /** The number of rolls so far. */
  get length(): number {
    return this.played.rolls.length;
  }

  get positions(): readonly Position[] {
    return this.played.positions;
  }

  /** What `roll` allows after `number` rolls. */
  movesAt(number: number, roll = this.played.rolls[number]): Move[] {
    return this.engine.ludo.moves(this.positions[number], roll, this.rules).moves;
  }

  /** Whether that roll offers two different moves. */
  isChoice(number: number, roll = this.played.rolls[number]): boolean {
    const steps = this.positions[number].pieces[this.movingSide(number)];
    return new Set(this.movesAt(number, roll).map((move) => steps[move.piece])).size > 1;
  }

  /** The seat whose pieces that roll moves: a side that has finished moves its partner's. */
  movingSide(number: number): number {
    const { pieces, turn } = this.positions[number];
    return this.rules.teams && this.hasFinished(pieces[turn]) ? turn ^ 2 : turn;
  }

  /** The seats that have won, as soon as any has. */
  winners(): number[] {
    return this.places().slice(0, this.rules.teams ? 2 : 1);
  }

  private hasFinished(steps: number[]): boolean {
    return steps.every((step) => step >= this.layout.goal);
  }

  colour(seat: number): string {
    return COLOURS[this.corners[seat]];
  }

  /** Takes back all but the first `rolls` rolls. */
  rewind(rolls: number): void {
    while (this.length > rolls) this.played.undo();
  }

  /** The seats that had finished after `rolls` rolls, first to last. Partners finish together. */
  places(rolls = this.length): number[] {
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

  /** What can be said of `roll` after `number` rolls. */
  tell(number: number, roll = this.played.rolls[number]): Telling {
    const position = this.positions[number];
    const byRoll = this.tellings.get(position) ?? [];
    this.tellings.set(position, byRoll);
    byRoll[roll] ??= this.engine.teller.tell(this.rules, position, roll);
    return byRoll[roll];
  }

  /** The move or the pass that was made of roll `number`. */
  accountOf(number: number): Account {
    return this.tell(number).accounts.find(({ piece }) => piece === this.played.pieces[number]) as Account;
  }

  /** What happened at roll `number`, and why if it passed or was a person's only move. */
  story(number: number): string {
    const position = this.positions[number];
    const { side, forced } = this.tell(number);
    const { piece, action, outcomes } = this.accountOf(number);
    const opening = `${capitalised(this.colour(position.turn))} ${rolled(position, this.played.rolls[number])}`;
    if (piece === null) return [`${opening} and could not move: ${action}.`, ...outcomes].join(" ");
    const owner = side === position.turn ? "" : `its partner's `;
    const why = forced && isPerson(this.seats[position.turn]) ? [forced] : [];
    return [`${opening}: ${owner}piece ${piece + 1} ${action}.`, ...why, ...outcomes].join(" ");
  }
}
