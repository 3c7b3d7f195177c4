import { Agent } from "./agent.js";
import { Game } from "./game.js";
import { instantiate } from "./load.js";
import { check, fullLine } from "./records.js";
import { large, MOST_SEATS, Runtime, rollOf, whole } from "./runtime.js";
import {
  type BoardLayout,
  type GameOptions,
  type GameRecord,
  LudoError,
  type Moves,
  type Position,
  type RuleChoices,
  type RuleOptions,
  type Rules,
  type UnseededRecord,
  type WasmSource,
} from "./types.js";

export * from "./types.js";
export type { Agent, Game };

/** The reference game's levels, weakest first. `Ludo.level` also takes every other baseline's name. */
export const LEVELS = ["beginner", "easy", "medium", "hard", "expert"] as const;

function seats(players: number): number {
  return whole(players, "players", 2, MOST_SEATS);
}

/**
 * The rules, the die and the agents. Start with `game`, which holds its rules.
 *
 * The other methods do without one. Positions and moves are plain data, as in the engine protocol. Where `rules` are left
 * out, they are those that this package made the position under, or else classic.
 */
export class Ludo {
  readonly #runtime: Runtime;

  private constructor(runtime: Runtime) {
    this.#runtime = runtime;
  }

  /** Starts an engine from `ludo.wasm` beside this file, or from another address or its bytes. */
  static async load(wasm?: WasmSource): Promise<Ludo> {
    return new Ludo(new Runtime((await instantiate(wasm)).exports));
  }

  /** Starts a game. */
  game(options: GameOptions = {}): Game {
    return new Game(this, this.#runtime, options);
  }

  /** The game in a record, given as one line of a record file or as `Game.record`. Every move is checked. */
  readGame(record: string | GameRecord | UnseededRecord): Game {
    const { rules, agents, seed, start, starter, rolls, moves } = check(
      this.#runtime,
      typeof record === "string" ? record : this.writeRecord(record),
    );
    const game = this.game({ rules, players: agents.length, ...(seed === undefined ? { starter } : { seed }) });
    game.agents = agents;
    if (start) game.setPosition(start);
    for (const [number, piece] of moves.entries()) game.play(rolls[number], piece);
    return game;
  }

  /** Loads the bytes of a `.safetensors` file from `ludo export` or `ludo train`. */
  evaluator(file: ArrayBuffer | ArrayBufferView): Agent {
    const runtime = this.#runtime;
    if (!ArrayBuffer.isView(file) && !(file instanceof ArrayBuffer))
      throw new LudoError("an evaluator is given as its file's bytes");
    const bytes = ArrayBuffer.isView(file)
      ? new Uint8Array(file.buffer, file.byteOffset, file.byteLength)
      : new Uint8Array(file);
    return new Agent(runtime, runtime.exports.ludo_agent_load(runtime.send(bytes), bytes.length, runtime.out));
  }

  /** A baseline by name, such as "easy" or "expert". */
  level(name: string): Agent {
    const runtime = this.#runtime;
    return new Agent(runtime, runtime.exports.ludo_agent_named(runtime.send(String(name)), runtime.out));
  }

  /** The name of the shipped network that plays a game, such as "classic-2" or "any-german-4"; `null` if none knows its board. */
  nearestNetwork(players: number, rules: Rules = "classic"): string | null {
    const runtime = this.#runtime;
    return runtime.json(runtime.exports.ludo_nearest_network(runtime.rules(rules), seats(players), runtime.out));
  }

  /** The list of rule options and presets. */
  ruleChoices(): RuleChoices {
    return this.#runtime.json(this.#runtime.exports.ludo_rule_choices(this.#runtime.out));
  }

  /** The options of a preset, or of options that leave some out. */
  rules(rules: Rules = "classic"): RuleOptions {
    const runtime = this.#runtime;
    return runtime.json(runtime.exports.ludo_rules_json(runtime.rules(rules), runtime.out));
  }

  /** Roll `number` of the game `seed`, counted from 0. A bonus is no roll of the die, and has no number. */
  roll(seed: number, number: number): number {
    return this.#runtime.roll(seed, number);
  }

  /** The first position of the game `seed`, with the turn on the side that won the roll-off. */
  start(players: number, seed: number, rules?: Rules): Position {
    const runtime = this.#runtime;
    runtime.check(
      runtime.exports.ludo_start(
        runtime.rules(rules === undefined ? "classic" : rules),
        seats(players),
        large(seed, "a seed"),
        runtime.out,
      ),
    );
    const position = runtime.readPosition(runtime.out);
    // Most rules start alike, so a start without them says nothing of the game. A copy is not remembered.
    return rules === undefined ? { ...position } : position;
  }

  /** What `roll` allows. */
  moves(position: Position, roll: number, rules?: Rules): Moves {
    this.#runtime.check(this.#withRoll("ludo_moves", position, roll, rules));
    return this.#runtime.readMoves();
  }

  /** The position after `piece` plays `roll`, or after the roll passes if `piece` is `null`. */
  play(position: Position, roll: number, piece: number | null, rules?: Rules): Position {
    const { moves, pass } = this.moves(position, roll, rules);
    const after = piece === null ? pass : moves.find((move) => move.piece === piece)?.position;
    if (!after)
      throw new LudoError(
        `${String(piece)} is no legal action for a ${roll}; the pieces that can move are [${moves.map((move) => move.piece)}]`,
        { code: "illegal_move" },
      );
    return after;
  }

  /** Whether the game has ended. `position.turn` is then the side that ended it. */
  isOver(position: Position, rules?: Rules): boolean {
    const { moves, pass } = this.moves(position, position?.bonus || 1, rules);
    return moves.length === 0 && pass === null;
  }

  /** Why no piece can play `roll`, in English. */
  whyPass(position: Position, roll: number, rules?: Rules): string {
    return this.#runtime.json(this.#withRoll("ludo_why_pass", position, roll, rules));
  }

  /** Where things are on the board. */
  layout(rules: Rules = "classic", players = 2): BoardLayout {
    const runtime = this.#runtime;
    return runtime.json(runtime.exports.ludo_layout(runtime.rules(rules), seats(players), runtime.out));
  }

  /** As `Game.stepAt`. */
  stepAt(square: number, startSquare: number, areReversed = false, rules: Rules = "classic", players = 2): number {
    const runtime = this.#runtime;
    const squares = [square, startSquare].map((number) => whole(number, "a square", -(2 ** 31), 2 ** 31 - 1));
    const game = [runtime.rules(rules), seats(players)];
    runtime.check(runtime.exports.ludo_step_at(...game, ...squares, areReversed ? 1 : 0, runtime.out));
    return runtime.integer();
  }

  /** One line of a record file, which `ludo analyse` reads. */
  writeRecord(game: GameRecord | UnseededRecord): string {
    return fullLine(this.#runtime, game);
  }

  /** Reads one line of a record file with a seed, checking every roll and move. `readGame` takes any record. */
  readRecord(line: string): GameRecord & { rules: RuleOptions } {
    const { rules, agents, seed, start, moves } = check(this.#runtime, String(line));
    if (seed === undefined) throw new LudoError("this record has no seed; read it with readGame");
    return { agents, moves, rules, seed, ...(start && { start }) };
  }

  #withRoll(name: string, position: Position, roll: number, rules?: Rules): number {
    const runtime = this.#runtime;
    return runtime.exports[name](
      runtime.rulesOf(position, rules, "classic"),
      runtime.position(position),
      rollOf(roll),
      runtime.out,
    );
  }
}
