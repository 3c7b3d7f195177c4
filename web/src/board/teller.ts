// The rules and each roll in English, from the module that `web/words` builds out of the rules' definition.

import type { Position, RuleOptions } from "../index.js";

/** Two options that cannot be played together. */
export interface Clash {
  options: [keyof RuleOptions, keyof RuleOptions | "players"];
  reason: string;
}

/** A set of rules in English. */
export interface RulesInWords {
  topics: { topic: string; words: string }[];
  /** The marks that their board has, each with its line for a legend. */
  marks: [mark: "safe" | "globe" | "star", meaning: string][];
}

/** One move, or a pass, in English. */
export interface Account {
  piece: number | null;
  /** The steps on which the piece sets foot, in order. */
  way: number[];
  /** What the piece does, such as "moves 3 squares and captures a green piece". For a pass, why no piece can move. */
  action: string;
  /** Sentences on what follows for the game, such as another roll. */
  outcomes: string[];
  /** Whether something happens that the others would not expect from the roll, such as a capture or a jump. */
  is_news: boolean;
}

/** All that can be said of one roll. */
export interface Telling {
  /** The seat whose pieces the roll moves, and a sentence if that is the mover's partner. */
  side: number;
  for_partner: string | null;
  /** A sentence on why there is no other move. */
  forced: string | null;
  /** Each legal move by piece, or else the pass. */
  accounts: Account[];
  /** For each piece, what keeps it from playing the roll. */
  obstacles: (string | null)[];
}

interface Module {
  memory: WebAssembly.Memory;
  buffer: (length: number) => number;
  ask: () => number;
}

export class Teller {
  private constructor(private readonly module: Module) {}

  static async load(bytes: ArrayBuffer): Promise<Teller> {
    return new Teller((await WebAssembly.instantiate(bytes)).instance.exports as unknown as Module);
  }

  /** What each move with `roll` would do, and what holds the other pieces back. */
  tell(rules: RuleOptions, position: Position, roll: number): Telling {
    return this.ask({ about: "roll", rules, players: position.pieces.length, position, roll });
  }

  describeRules(rules: RuleOptions, players: number): RulesInWords {
    return this.ask({ about: "rules", rules, players });
  }

  /** Which two of these options so many players cannot play together, if any. */
  clash(rules: object, players: number): Clash | null {
    return this.ask({ about: "clash", rules, players });
  }

  /** The rules in the text of a TOML file. */
  readRules(file: string): RuleOptions {
    return this.ask({ file });
  }

  private ask<T>(question: object): T {
    const { memory, buffer, ask } = this.module;
    const sent = new TextEncoder().encode(JSON.stringify(question));
    // Each call may grow the memory, so its view is taken afterwards.
    const questionAt = buffer(sent.length);
    new Uint8Array(memory.buffer).set(sent, questionAt);
    const replyAt = ask();
    const reply = new Uint8Array(memory.buffer, replyAt);
    const { answer, error } = JSON.parse(new TextDecoder().decode(reply.subarray(0, reply.indexOf(0))));
    if (error !== undefined) throw new Error(error);
    return answer;
  }
}
