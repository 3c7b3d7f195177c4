import { Agent } from "./agent.js";
import type { Ludo } from "./index.js";
import { type Runtime, refuseOtherKeys, whole } from "./runtime.js";
import {
  type Choosing,
  type Explanation,
  type GameOptions,
  type GameRecord,
  LudoError,
  type Move,
  type Position,
  type Review,
  type RuleOptions,
  type Search,
  type UnseededRecord,
} from "./types.js";

const COLOURS = ["red", "green", "white", "blue", "yellow", "purple"];

/** A game hands out its own positions, which must then stay as they are. */
function frozen(position: Position): Position {
  Object.freeze(position.pieces).forEach(Object.freeze);
  return Object.freeze(position);
}

function checked(agent: Agent): Agent {
  if (agent instanceof Agent) return agent;
  throw new LudoError('an agent comes from ludo.evaluator(bytes) or ludo.level("hard")');
}

/** One game: its rules, its position and the rolls so far. Get one from `Ludo.game` or `Ludo.readGame`. */
export class Game {
  readonly rules: Readonly<RuleOptions>;
  /** A name for each seat, which records carry. They start as the colours. */
  agents: string[];
  readonly #ludo: Ludo;
  readonly #runtime: Runtime;
  readonly #seed?: number;
  #positions: Position[];
  #rolls: number[] = [];
  #moves: (number | null)[] = [];
  /** How many of the rolls were bonuses, which take none from the die. */
  #bonuses = 0;
  #isFromTheStart = true;

  constructor(ludo: Ludo, runtime: Runtime, options: GameOptions) {
    refuseOtherKeys(options, ["rules", "players", "seed", "starter"], "a game's options");
    this.#ludo = ludo;
    this.#runtime = runtime;
    this.#seed = options.seed;
    this.rules = Object.freeze(ludo.rules(options.rules));
    runtime.check(runtime.exports.ludo_usual_players(runtime.rules(this.rules), runtime.out));
    const players = options.players ?? runtime.integer();
    const start = ludo.start(players, options.seed ?? 0, this.rules);
    if (options.seed === undefined) start.turn = whole(options.starter ?? 0, "the starter", 0, players - 1);
    else if (options.starter !== undefined) throw new LudoError("a seed picks the starter; give one of the two");
    this.#positions = [frozen(start)];
    this.agents = start.pieces.map((_, seat) => COLOURS[players === 2 && !this.rules.adjacent ? 2 * seat : seat]);
  }

  get position(): Position {
    return this.#positions[this.#moves.length];
  }

  /** The position before each roll so far, and then the position now. */
  get positions(): readonly Position[] {
    return this.#positions;
  }

  /** What was rolled so far. */
  get rolls(): readonly number[] {
    return this.#rolls;
  }

  /** The piece that each of those rolls moved, `null` where it passed. */
  get pieces(): readonly (number | null)[] {
    return this.#moves;
  }

  /** Once it is, `position.turn` is the side that ended it. */
  get isOver(): boolean {
    return this.#ludo.isOver(this.position, this.rules);
  }

  /** The next roll of a game that has a seed, or in any game the bonus that comes in its place. */
  get roll(): number {
    if (this.position.bonus) return this.position.bonus;
    if (this.#seed === undefined) throw new LudoError("this game has no seed, so its rolls come from your own die");
    return this.#ludo.roll(this.#seed, this.#moves.length - this.#bonuses);
  }

  /** The game so far, for `Ludo.writeRecord` or `Agent.review`. */
  get record(): GameRecord | UnseededRecord {
    const start = this.#isFromTheStart ? {} : { start: this.#positions[0] };
    const common = { rules: this.rules, agents: [...this.agents], ...start, moves: [...this.#moves] };
    if (this.#seed !== undefined) return { ...common, seed: this.#seed };
    return { ...common, starter: this.#positions[0].turn, rolls: [...this.#rolls] };
  }

  /** The legal moves with `roll`. */
  moves(roll: number): Move[] {
    return this.#ludo.moves(this.position, roll, this.rules).moves;
  }

  /** Plays `roll` with `piece`, or with `null` passes a roll that no piece can play. A refusal changes nothing. */
  play(roll: number, piece: number | null): void {
    if (this.#seed !== undefined && roll !== this.roll) {
      throw new LudoError(`the seed's next roll is ${this.roll}, not ${roll}; for your own die, leave out the seed`);
    }
    const after = this.#ludo.play(this.position, roll, piece, this.rules);
    if (this.position.bonus) this.#bonuses += 1;
    this.#positions.push(frozen(after));
    this.#rolls.push(roll);
    this.#moves.push(piece);
  }

  /** Takes back the last roll. */
  undo(): void {
    if (this.#moves.length === 0) throw new LudoError("there is no roll to take back", { code: "illegal_move" });
    this.#positions.pop();
    this.#rolls.pop();
    this.#moves.pop();
    if (this.position.bonus) this.#bonuses -= 1;
  }

  /** Goes on from another position, and forgets the rolls so far: for an engine that keeps its own board. */
  setPosition(position: Position): void {
    this.#ludo.isOver(position, this.rules);
    const players = this.position.pieces.length;
    if (position.pieces.length !== players)
      throw new LudoError(`this game has ${players} players, and the position another number`);
    // Through the engine, so that the copy knows its rules and has all its state.
    this.#positions = [frozen(this.#runtime.readPosition(this.#runtime.position(position)))];
    this.#rolls = [];
    this.#moves = [];
    this.#bonuses = 0;
    this.#isFromTheStart = false;
  }

  /** Why no piece can play `roll`, in English. */
  whyPass(roll: number): string {
    return this.#ludo.whyPass(this.position, roll, this.rules);
  }

  /** The piece that `agent` would move with `roll`, or `null` if none can. It does not play it. */
  choose(agent: Agent, roll: number, options: Choosing = {}): number | null {
    return checked(agent).choose(this.position, roll, this.#withRules(options));
  }

  /** Each seat's chance to win, before the side to move rolls. */
  evaluate(agent: Agent, options: Search = {}): number[] {
    return checked(agent).evaluate(this.position, this.#withRules(options));
  }

  /** What each legal move with `roll` is worth and does. */
  explain(agent: Agent, roll: number, options: Search = {}): Explanation[] {
    return checked(agent).explain(this.position, roll, this.#withRules(options));
  }

  /** The mistakes and the luck so far. */
  review(agent: Agent, options: Search = {}): Review {
    return checked(agent).review(this.record, options);
  }

  /**
   * The step of a piece on `square` of your own ring, where its side enters on `startSquare`. Your numbers may begin
   * anywhere. They rise in the direction of play, unless they `areReversed`.
   */
  stepAt(square: number, startSquare: number, areReversed = false): number {
    return this.#ludo.stepAt(square, startSquare, areReversed, this.rules, this.position.pieces.length);
  }

  #withRules(options: Choosing): Choosing & { rules: RuleOptions } {
    refuseOtherKeys(options, ["depth", "milliseconds", "skill", "seed"], "the options");
    return { ...options, rules: this.rules };
  }
}
