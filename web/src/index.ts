import { Agent } from "./agent.js";
import { large, Runtime, refuseOtherKeys, toJson, whole } from "./runtime.js";
import {
  type BoardLayout,
  type GameRecord,
  LudoError,
  type Moves,
  type Position,
  type RuleChoices,
  type RuleOptions,
  type Rules,
} from "./types.js";

export * from "./types.js";
export type { Agent };

/** The reference game's levels, weakest first. `Ludo.level` also takes every other baseline's name. */
export const LEVELS = ["beginner", "easy", "medium", "hard", "expert"] as const;

async function fetchModule(url: URL): Promise<BufferSource> {
  if (url.protocol === "file:") {
    // Through a variable, so that bundlers for the browser leave it alone.
    const files = "node:fs/promises";
    return (await import(/* webpackIgnore: true */ /* @vite-ignore */ files)).readFile(url);
  }
  const response = await fetch(url);
  if (!response.ok) throw new LudoError(`cannot load ${url}: status ${response.status}`);
  return response.arrayBuffer();
}

/** The rules, the die and the agents. Positions and moves are plain data, as in the engine protocol. */
export class Ludo {
  readonly #runtime: Runtime;

  private constructor(runtime: Runtime) {
    this.#runtime = runtime;
  }

  /** Starts an engine from `ludo.wasm` beside this file, or from another address or its bytes. */
  static async load(wasm: URL | BufferSource = new URL("./ludo.wasm", import.meta.url)): Promise<Ludo> {
    const { instance } = await WebAssembly.instantiate(wasm instanceof URL ? await fetchModule(wasm) : wasm);
    return new Ludo(new Runtime(instance));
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

  /** The name of the shipped network that plays a game, such as "classic-2" or "any-german-4". */
  nearestNetwork(players: number, rules: Rules = "classic"): string {
    const runtime = this.#runtime;
    return runtime.json(
      runtime.exports.ludo_nearest_network(runtime.rules(rules), whole(players, "players", 2, 4), runtime.out),
    );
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

  /** Roll `number` of the game `seed`, counted from 0. */
  roll(seed: number, number: number): number {
    const runtime = this.#runtime;
    runtime.check(runtime.exports.ludo_roll(large(seed, "a seed"), large(number, "a roll's number"), runtime.out));
    return runtime.integer();
  }

  /** The first position of the game `seed`, with the turn on the side that won the roll-off. */
  start(players: number, seed: number, rules: Rules = "classic"): Position {
    const runtime = this.#runtime;
    runtime.check(
      runtime.exports.ludo_start(
        runtime.rules(rules),
        whole(players, "players", 2, 4),
        large(seed, "a seed"),
        runtime.out,
      ),
    );
    return runtime.readPosition(runtime.out);
  }

  /** What `roll` allows. */
  moves(position: Position, roll: number, rules: Rules = "classic"): Moves {
    this.#runtime.check(this.#withRoll("ludo_moves", position, roll, rules));
    return this.#runtime.readMoves();
  }

  /** The position after `piece` plays `roll`, or after the roll passes if `piece` is `null`. */
  play(position: Position, roll: number, piece: number | null, rules: Rules = "classic"): Position {
    const { moves, pass } = this.moves(position, roll, rules);
    const after = piece === null ? pass : moves.find((move) => move.piece === piece)?.position;
    if (!after)
      throw new LudoError(
        `${String(piece)} is no legal action for a ${roll}; the pieces that can move are [${moves.map((move) => move.piece)}]`,
      );
    return after;
  }

  /** Whether the game has ended. `position.turn` is then the side that ended it. */
  isOver(position: Position, rules: Rules = "classic"): boolean {
    const { moves, pass } = this.moves(position, 1, rules);
    return moves.length === 0 && pass === null;
  }

  /** Why no piece can play `roll`, in English. */
  whyPass(position: Position, roll: number, rules: Rules = "classic"): string {
    return this.#runtime.json(this.#withRoll("ludo_why_pass", position, roll, rules));
  }

  /** Where things are on the board. */
  layout(rules: Rules = "classic"): BoardLayout {
    const runtime = this.#runtime;
    return runtime.json(runtime.exports.ludo_layout(runtime.rules(rules), runtime.out));
  }

  /** One line of a record file, which `ludo analyse` reads. */
  writeRecord(game: GameRecord): string {
    refuseOtherKeys(game, ["rules", "agents", "seed", "moves"], "a game");
    this.#runtime.send(toJson(game));
    return this.#runtime.json(this.#runtime.exports.ludo_write_record(this.#runtime.out));
  }

  /** Reads one line of a record file, checking every roll and move. */
  readRecord(line: string): GameRecord & { rules: RuleOptions } {
    this.#runtime.send(String(line));
    return this.#runtime.json(this.#runtime.exports.ludo_read_record(this.#runtime.out));
  }

  #withRoll(name: string, position: Position, roll: number, rules: Rules): number {
    const runtime = this.#runtime;
    return runtime.exports[name](
      runtime.rules(rules),
      runtime.position(position),
      whole(roll, "a roll", 1, 6),
      runtime.out,
    );
  }
}
