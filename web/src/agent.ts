import { large, type Runtime, refuseOtherKeys, whole } from "./runtime.js";
import { LudoError, type Position, type RuleOptions, type SearchOptions } from "./types.js";

const OPTION_KEYS = ["depth", "rules", "seed"];

/** A trained evaluator or a level. Get one from `Ludo.evaluator` or `Ludo.level`. */
export class Agent {
  /** The only player count that an evaluator plays; `null` for a level, which plays any. */
  readonly players: number | null;
  /** The rules that an evaluator was trained under; classic for a level. */
  readonly rules: RuleOptions;
  /** An evaluator's checksum, or a level's version. */
  readonly version: string;
  readonly #runtime: Runtime;
  readonly #rulesText: string;
  #handle: number;

  /** Takes over the agent that a call has just written. */
  constructor(runtime: Runtime, status: number) {
    runtime.check(status);
    this.#runtime = runtime;
    this.#handle = runtime.integer();
    runtime.check(runtime.exports.ludo_agent_info(this.#handle, runtime.out));
    this.players = runtime.bytes[runtime.out + 16] || null;
    this.version = runtime.text(runtime.out + 17);
    // Reading and writing one place in a single call would alias in Rust.
    runtime.bytes.copyWithin(runtime.out + 64, runtime.out, runtime.out + 16);
    this.rules = runtime.json(runtime.exports.ludo_rules_json(runtime.out + 64, runtime.out));
    this.#rulesText = JSON.stringify(this.rules);
  }

  /** The piece to move, or `null` if none can. */
  choose(position: Position, roll: number, options: SearchOptions = {}): number | null {
    const runtime = this.#runtime;
    const [rules, at, depth] = this.#send(position, options);
    const seed = large(options?.seed ?? Math.floor(Math.random() * 2 ** 32), "a seed");
    runtime.check(
      runtime.exports.ludo_choose(this.#handle, rules, at, whole(roll, "a roll", 1, 6), depth, seed, runtime.out),
    );
    return runtime.integer() < 0 ? null : runtime.integer();
  }

  /** Each seat's chance to win, before the side to move rolls. Depth 1 is the evaluator's own word. */
  evaluate(position: Position, options: SearchOptions = {}): number[] {
    const runtime = this.#runtime;
    runtime.check(runtime.exports.ludo_evaluate(this.#handle, ...this.#send(position, options), runtime.out));
    return runtime.floats().slice(0, position.pieces.length);
  }

  /** The mover's chance to win after each piece plays `roll`; `null` for a piece that cannot. */
  moveValues(position: Position, roll: number, options: SearchOptions = {}): (number | null)[] {
    const runtime = this.#runtime;
    const [rules, at, depth] = this.#send(position, options);
    runtime.check(
      runtime.exports.ludo_move_values(this.#handle, rules, at, whole(roll, "a roll", 1, 6), depth, runtime.out),
    );
    return runtime
      .floats()
      .slice(0, position.pieces[0].length)
      .map((chance) => (chance < 0 ? null : chance));
  }

  /** Gives its memory back. Worth calling only if you load evaluators again and again. */
  free(): void {
    this.#runtime.exports.ludo_agent_free(this.#handle);
    this.#handle = 0;
  }

  #send(position: Position, options: SearchOptions): [rules: number, position: number, depth: number] {
    if (this.#handle === 0) throw new LudoError("this agent has been freed");
    refuseOtherKeys(options ?? {}, OPTION_KEYS, "the options");
    const depth = options?.depth === undefined ? 0 : whole(options.depth, "depth", 1, 6);
    return [this.#runtime.rules(options?.rules ?? this.#rulesText), this.#runtime.position(position), depth];
  }
}
