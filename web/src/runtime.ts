// The boundary to WebAssembly: the C library's structs as bytes. Values are checked here only as far as
// bytes could not hold them; the rules are checked on the other side.

import { type Choosing, type ErrorCode, LudoError, type Moves, type Position, type Rules } from "./types.js";

type Export = (...numbers: (number | bigint)[]) => number;

export const RULES_BYTES = 32;
const POSITION_BYTES = 24;
const MOVE_BYTES = POSITION_BYTES + 5;
const SEARCH_BYTES = 24;
/** By the C library's status. */
const CODES: Record<number, ErrorCode> = { 1: "bad_argument", 2: "bad_file", 5: "other_rules" };
/** The places in a position of its packed state's bytes, lowest first. */
const STATE_BYTES = [18, 20, 21, 22, 23];
const MAX_INPUT_BYTES = 64 << 20;

/** Something that a position remembers: a count of the mover's in four bits, or a mark with a bit for each seat. */
interface StateField {
  name: string;
  most: number;
  is_per_seat: boolean;
  shift: number;
}

/** The rules, as JSON text, that each position from this package was made under. */
const madeUnder = new WeakMap<Position, string>();

export function whole(value: unknown, name: string, lowest: number, highest: number): number {
  if (typeof value === "number" && Number.isInteger(value) && value >= lowest && value <= highest) return value;
  const shown = typeof value === "number" ? value : typeof value;
  throw new LudoError(`${name} is a whole number from ${lowest} to ${highest}, not ${shown}`);
}

export function large(value: unknown, name: string): bigint {
  return BigInt(whole(value, name, 0, Number.MAX_SAFE_INTEGER));
}

/** A misspelt key would otherwise get a confident answer to another question. */
export function refuseOtherKeys(value: unknown, known: string[], what: string): void {
  if (typeof value !== "object" || value === null || Array.isArray(value)) {
    throw new LudoError(`${what} must be an object with the keys ${known.join(", ")}`);
  }
  for (const key in value) {
    if (!known.includes(key)) throw new LudoError(`${what} cannot have "${key}"; the keys are ${known.join(", ")}`);
  }
}

export function toJson(value: unknown): string {
  try {
    return JSON.stringify(value) ?? "null";
  } catch (cause) {
    throw new LudoError(`expected plain data: ${cause}`);
  }
}

function has(position: Position | undefined, { name }: StateField): boolean {
  return Reflect.get(Object(position), name) !== undefined;
}

/** A position's count, or its mark for each seat. Where the rules do not list the field, it can only be 0. */
function valuesOf(position: Position, field: StateField, isListed: boolean): number[] {
  const { name, most, is_per_seat } = field;
  const given: unknown = Reflect.get(position, name);
  if (!is_per_seat) return [whole(given ?? 0, name, 0, isListed ? most : 0)];
  if (given === undefined && !isListed) return [];
  const isWhole = Array.isArray(given) && given.length === position.pieces.length;
  if (!isWhole || !given.every((mark) => mark === false || (mark === true && isListed))) {
    throw new LudoError(isListed ? `these rules need ${name}: a boolean for each seat` : `these rules have no ${name}`);
  }
  return given.map(Number);
}

export class Runtime {
  readonly exports: Record<string, Export>;
  /** Where a call writes its result. */
  readonly out: number;
  private readonly memory: WebAssembly.Memory;
  private readonly rulesAt: number;
  private readonly positionAt: number;
  private readonly searchAt: number;
  private rulesText = "";
  /** Those of the rules last sent, and those that any rules have. */
  private fields: StateField[] = [];
  readonly allFields: StateField[];
  private bytesView = new Int8Array();

  constructor(exports: Record<string, unknown>) {
    this.exports = exports as Record<string, Export>;
    this.memory = exports.memory as WebAssembly.Memory;
    this.out = this.exports.ludo_scratch(256);
    this.rulesAt = this.exports.ludo_scratch(RULES_BYTES);
    this.positionAt = this.exports.ludo_scratch(POSITION_BYTES);
    this.searchAt = this.exports.ludo_scratch(SEARCH_BYTES);
    this.exports.ludo_use_clock();
    this.allFields = this.json(this.exports.ludo_state_fields(this.out));
  }

  /** Growing the memory empties old views of it. */
  get bytes(): Int8Array {
    if (this.bytesView.length === 0) this.bytesView = new Int8Array(this.memory.buffer);
    return this.bytesView;
  }

  check(status: number): void {
    if (status === 0) return;
    throw new LudoError(this.text(this.exports.ludo_last_error()), { code: CODES[status] ?? "internal" });
  }

  text(at: number): string {
    return new TextDecoder().decode(this.bytes.subarray(at, this.bytes.indexOf(0, at)));
  }

  integer(): number {
    const { bytes, out } = this;
    return (bytes[out] & 255) | ((bytes[out + 1] & 255) << 8) | ((bytes[out + 2] & 255) << 16) | (bytes[out + 3] << 24);
  }

  roll(seed: number, number: number): number {
    this.check(this.exports.ludo_roll(large(seed, "a seed"), large(number, "a roll's number"), this.out));
    return this.integer();
  }

  floats(): number[] {
    return Array.from(new Float32Array(this.memory.buffer, this.out, 4));
  }

  /** The result of a call that answers in JSON. */
  json<T>(status: number): T {
    this.check(status);
    return JSON.parse(this.text(this.integer()));
  }

  /** Copies a file or a text in, with a zero byte after it. */
  send(data: Uint8Array | string): number {
    if (data.length > MAX_INPUT_BYTES) throw new LudoError("the input is larger than the limit of 64 MB");
    const bytes = typeof data === "string" ? new TextEncoder().encode(data) : data;
    const at = this.exports.ludo_buffer(bytes.length + 1);
    new Uint8Array(this.memory.buffer).set(bytes, at);
    return at;
  }

  /** `rules` may also be JSON text, which an agent keeps to spare each move the writing of it. */
  rules(rules: Rules | string): number {
    if (typeof rules !== "string" && (typeof rules !== "object" || rules === null || Array.isArray(rules))) {
      throw new LudoError("rules are a preset's name or an object of options");
    }
    const text = typeof rules === "string" ? rules : toJson(rules);
    if (text !== this.rulesText || text === "") {
      this.check(this.exports.ludo_rules_parse(this.send(text), this.rulesAt));
      const listed = this.exports.ludo_listed_fields(this.rulesAt);
      this.fields = this.allFields.filter((_, index) => (listed >> index) & 1);
    }
    this.rulesText = text;
    return this.rulesAt;
  }

  /** Sends the rules of `position`: those `given`, or those that it was made under, or else the `usual` ones. */
  rulesOf(position: Position, given: Rules | undefined, usual: string): number {
    const own = madeUnder.get(position);
    if (own === undefined || given === undefined) {
      const at = this.rules(given === undefined ? (own ?? usual) : given);
      const foreign = this.allFields.find((field) => !this.fields.includes(field) && has(position, field));
      if (given !== undefined || !foreign) return at;
      throw new LudoError(`a position with ${foreign.name} is of other rules than these; give its rules`);
    }
    const optionsOf = (rules: Rules | string): string => {
      const at = this.rules(rules);
      return this.bytes.subarray(at, at + RULES_BYTES).join();
    };
    if (optionsOf(own) === optionsOf(given)) return this.rulesAt;
    throw new LudoError("this position was made under other rules than those given", { code: "other_rules" });
  }

  /** Copies a position in, under the rules last sent. */
  position(position: Position): number {
    if (!Array.isArray(position?.pieces)) throw new LudoError("a position is { pieces: [[...], [...]], turn, sixes }");
    refuseOtherKeys(position, ["pieces", "turn", ...this.allFields.map(({ name }) => name)], "a position");
    const { bytes, positionAt: at } = this;
    const count = bytes[this.rulesAt];
    bytes[at + 16] = whole(position.pieces.length, "the number of seats", 2, 4);
    bytes[at + 17] = whole(position.turn, "turn", 0, 3);
    for (const place of STATE_BYTES) bytes[at + place] = 0;
    for (const field of this.allFields) {
      const isListed = this.fields.includes(field);
      for (const [seat, value] of valuesOf(position, field, isListed).entries()) {
        const bit = field.shift + seat;
        bytes[at + STATE_BYTES[bit >> 3]] |= value << (bit & 7);
      }
    }
    for (let seat = 0; seat < position.pieces.length; seat++) {
      const side = position.pieces[seat];
      if (!Array.isArray(side) || side.length !== count) {
        throw new LudoError(`seat ${seat} needs a list of ${count} steps under these rules`);
      }
      for (let piece = 0; piece < count; piece++) bytes[at + 4 * seat + piece] = whole(side[piece], "a step", -5, 56);
    }
    return at;
  }

  search({ depth, skill, milliseconds, seed = Math.floor(Math.random() * 2 ** 32) }: Choosing): number {
    const view = new DataView(this.memory.buffer, this.searchAt);
    view.setBigUint64(0, large(seed, "a seed"), true);
    view.setInt32(8, depth === undefined ? 0 : whole(depth, "depth", 1, 6), true);
    view.setInt32(12, skill === undefined ? 0 : whole(skill, "skill", 1, 10), true);
    view.setInt32(16, milliseconds === undefined ? 0 : whole(milliseconds, "milliseconds", 1, 2 ** 31 - 1), true);
    return this.searchAt;
  }

  readPosition(at: number): Position {
    const { bytes } = this;
    const side = (seat: number): number[] =>
      Array.from(bytes.subarray(at + 4 * seat, at + 4 * seat + bytes[this.rulesAt]));
    const pieces = [0, 1, 2, 3].slice(0, bytes[at + 16]).map(side);
    const position: Position & Record<string, unknown> = { pieces, turn: bytes[at + 17] };
    const bitsFrom = (bit: number): number => bytes[at + STATE_BYTES[bit >> 3]] >> (bit & 7);
    for (const { name, is_per_seat, shift } of this.fields) {
      position[name] = is_per_seat ? pieces.map((_, seat) => (bitsFrom(shift + seat) & 1) === 1) : bitsFrom(shift) & 15;
    }
    madeUnder.set(position, this.rulesText);
    return position;
  }

  readMoves(): Moves {
    const { bytes, out } = this;
    const moves = Array.from({ length: bytes[out] }, (_, index) => {
      const at = out + 1 + index * MOVE_BYTES;
      const victims = (seat: number): number[] =>
        [0, 1, 2, 3].filter((piece) => (bytes[at + POSITION_BYTES + 1 + seat] >> piece) & 1);
      const captured = [0, 1, 2, 3].flatMap((seat) => victims(seat).map((piece) => ({ seat, piece })));
      return {
        piece: bytes[at + POSITION_BYTES],
        position: this.readPosition(at),
        captured,
        game_over: bytes[at + 19] === 1,
      };
    });
    const passAt = out + 1 + 4 * MOVE_BYTES;
    return { moves, pass: moves.length > 0 || bytes[passAt + 19] === 1 ? null : this.readPosition(passAt) };
  }
}
