// A game on the page: who sits where, and every position so far.

import type { BoardLayout, Ludo, Move, Game as Played, Position, RuleOptions } from "../index.js";

export const PERSON = "human";
export const NETWORK = "net";
export const COLOURS = ["red", "green", "white", "blue", "yellow", "purple"];
export const YARD = -1;

/** The corner of each seat. */
export function cornersOf(players: number, areAdjacent = false): number[] {
  return Array.from({ length: players }, (_, seat) => (players === 2 && !areAdjacent ? 2 * seat : seat));
}

export function capitalised(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

function placeName(step: number, { home }: BoardLayout): string {
  if (step === home) return "home";
  return step === YARD ? "yard" : `step ${step}`;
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

  constructor(
    private readonly ludo: Ludo,
    readonly played: Played,
  ) {
    this.rules = played.rules;
    this.seats = played.agents;
    this.layout = ludo.layout(this.rules, this.seats.length);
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
    return this.ludo.moves(this.positions[number], roll, this.rules).moves;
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

  /** A move of roll `number` in words. */
  describe(move: Move, number: number): string {
    const side = this.movingSide(number);
    const [from, to] = [this.positions[number].pieces[side][move.piece], move.position.pieces[side][move.piece]];
    const victims = [...new Set(move.captured.map(({ seat }) => this.colour(seat)))].join(" and ");
    const end = to === YARD ? "rebounds to the yard" : placeName(to, this.layout);
    const parts = [from === YARD ? "enters" : `${placeName(from, this.layout)} → ${end}`];
    if (victims) parts.push(`captures ${victims}`);
    if (move.position.bonus) parts.push(`earns ${move.position.bonus} steps`);
    return parts.join(", ");
  }

  /** What happened at roll `number`, with the reason if it passed. */
  story(number: number): string {
    const position = this.positions[number];
    const roll = this.played.rolls[number];
    const move = this.movesAt(number).find(({ piece }) => piece === this.played.pieces[number]);
    const opening = `${capitalised(this.colour(position.turn))} ${rolled(position, roll)}`;
    const owner = this.movingSide(number) === position.turn ? "" : `${this.colour(this.movingSide(number))}'s `;
    if (move) return `${opening}: ${owner}piece ${move.piece + 1} ${this.describe(move, number)}.`;
    return `${opening} and could not move: ${this.ludo.whyPass(position, roll, this.rules)}.`;
  }
}
