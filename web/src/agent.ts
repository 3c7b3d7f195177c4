import { unseededLine } from "./records.js";
import { RULES_BYTES, type Runtime, refuseOtherKeys, rollOf } from "./runtime.js";
import {
  type Explanation,
  type GameRecord,
  LudoError,
  type Position,
  type Review,
  type RuleOptions,
  type Rules,
  type Search,
  type SearchOptions,
  type UnseededRecord,
} from "./types.js";

const OPTION_KEYS = ["depth", "milliseconds", "skill", "rules", "seed"];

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
    this.players = runtime.bytes[runtime.out + RULES_BYTES] || null;
    this.version = runtime.text(runtime.out + RULES_BYTES + 1);
    // Reading and writing one place in a single call would alias in Rust.
    runtime.bytes.copyWithin(runtime.out + 64, runtime.out, runtime.out + RULES_BYTES);
    this.rules = runtime.json(runtime.exports.ludo_rules_json(runtime.out + 64, runtime.out));
    this.#rulesText = JSON.stringify(this.rules);
  }

  /** The piece to move, or `null` if none can. */
  choose(position: Position, roll: number, options: SearchOptions = {}): number | null {
    const runtime = this.#runtime;
    const question = this.#send(position, options);
    runtime.check(runtime.exports.ludo_search_choose(...question, rollOf(roll), runtime.out));
    return runtime.integer() < 0 ? null : runtime.integer();
  }

  /** Each seat's chance to win, before the side to move rolls. Depth 1 is the evaluator's own word. */
  evaluate(position: Position, options: SearchOptions = {}): number[] {
    const runtime = this.#runtime;
    runtime.check(runtime.exports.ludo_search_evaluate(...this.#send(position, options), runtime.out));
    return runtime.floats().slice(0, position.pieces.length);
  }

  /** What each legal move with `roll` is worth and does. */
  explain(position: Position, roll: number, options: SearchOptions = {}): Explanation[] {
    const runtime = this.#runtime;
    const question = this.#send(position, options);
    return runtime.json(runtime.exports.ludo_search_explain(...question, rollOf(roll), runtime.out));
  }

  /** The mover's chance to win after each piece plays `roll`; `null` for a piece that cannot. */
  moveValues(position: Position, roll: number, options: SearchOptions = {}): (number | null)[] {
    const moves = this.explain(position, roll, options);
    return position.pieces[0].map((_, piece) => moves.find((move) => move.piece === piece)?.win ?? null);
  }

  /** The mistakes and the luck in a game. A time limit is for each move. */
  review(record: GameRecord | UnseededRecord, options: Search = {}): Review {
    const runtime = this.#runtime;
    refuseOtherKeys(options, ["depth", "milliseconds"], "the options");
    const search = runtime.search(options);
    runtime.send(unseededLine(runtime, record));
    return runtime.json(runtime.exports.ludo_search_review(this.#alive(), search, runtime.out));
  }

  /** Whether it was trained for these rules. It refuses others, unless they are allowed. */
  suits(rules: Rules): boolean {
    const runtime = this.#runtime;
    runtime.check(runtime.exports.ludo_agent_suits(this.#alive(), runtime.rules(rules), runtime.out));
    return runtime.integer() === 1;
  }

  /** Lets it play rules that it was not trained for, and so judges less well, in place of any allowed before. */
  allowRules(rules: Rules): this {
    const runtime = this.#runtime;
    runtime.check(runtime.exports.ludo_agent_allow_rules(this.#alive(), runtime.rules(rules)));
    return this;
  }

  /** Gives its memory back. Worth calling only if you load evaluators again and again. */
  free(): void {
    this.#runtime.exports.ludo_agent_free(this.#handle);
    this.#handle = 0;
  }

  #alive(): number {
    if (this.#handle === 0) throw new LudoError("this agent has been freed");
    return this.#handle;
  }

  #send(position: Position, options: SearchOptions): [agent: number, rules: number, position: number, search: number] {
    const runtime = this.#runtime;
    refuseOtherKeys(options ?? {}, OPTION_KEYS, "the options");
    const rules = runtime.rulesOf(position, options?.rules ?? undefined, this.#rulesText);
    return [this.#alive(), rules, runtime.position(position), runtime.search(options ?? {})];
  }
}
