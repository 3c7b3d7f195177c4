// The boundary to WebAssembly: the C library's structs as bytes. Values are checked here only as far as
// bytes could not hold them; the rules are checked on the other side.

import { type Choosing, type ErrorCode, LudoError, type Moves, type Position, type Rules } from "./types.js";

type Export = (...numbers: (number | bigint)[]) => number;

export const RULES_BYTES = 32;
export const MOST_SEATS = 6;
const POSITION_BYTES = 48;
/** The places in a position. */
const [PLAYERS, TURN, SIXES, OVER, STATE] = [24, 25, 26, 27, 28];
/** The first cells of the state share the byte of the sixes, four bits each. */
const IN_SIXES = 2;
const MOVE_BYTES = POSITION_BYTES + 1 + MOST_SEATS;
const [LOWEST_STEP, HIGHEST_STEP] = [-5, 109];
const BONUSES = [10, 20];
const SEARCH_BYTES = 24;
/** By the C library's status. */
const CODES: Record<number, ErrorCode> = { 1: "bad_argument", 2: "bad_file", 5: "other_rules" };
const MAX_INPUT_BYTES = 64 << 20;

/** Something that a position remembers. Its cell holds how far its number is above the lowest, which may stand for null. */
interface StateField {
  name: string;
  holds: "count" | "mark" | "steps" | "piece" | "seat";
  is_per_seat: boolean;
  cell: number;
  lowest: number;
  highest: number;
}

/** The rules, as JSON text, that each position from this package was made under. */
const madeUnder = new WeakMap<Position, string>();

export function whole(value: unknown, name: string, lowest: number, highest: number): number {
  if (typeof value === "number" && Number.isInteger(value) && value >= lowest && value <= highest) return value;
  const shown = typeof value === "number" ? value : typeof value;
  throw new LudoError(`${name} is a whole number from ${lowest} to ${highest}, not ${shown}`);
}

/** A face of the die or a bonus. The position decides which of them can come. */
export function rollOf(value: number): number {
  return BONUSES.includes(value) ? value : whole(value, "a roll", 1, 6);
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

/** The cells of a field. Where the rules do not list it, it can only be as a game begins. */
function cellsOf(position: Position, field: StateField, isListed: boolean): number[] {
  const { name, holds, is_per_seat, lowest, highest } = field;
  const given: unknown = Reflect.get(position, name);
  const cell = (value: unknown): number => whole(value ?? lowest, name, lowest, isListed ? highest : lowest) - lowest;
  if (!is_per_seat) return [cell(given)];
  if (given === undefined && !(isListed && holds === "mark")) return [];
  const isWhole = Array.isArray(given) && given.length === position.pieces.length;
  if (isWhole && holds !== "mark") return given.map(cell);
  if (isWhole && given.every((mark) => mark === false || (mark === true && isListed))) return given.map(Number);
  const each = holds === "mark" ? "a boolean" : "a seat or null";
  throw new LudoError(isListed ? `these rules need ${name}: ${each} for each seat` : `these rules have no ${name}`);
}

/** The reverse, for one cell. */
function valueIn(cell: number, { holds, lowest }: StateField): boolean | number | null {
  if (holds === "mark") return cell === 1;
  return cell + lowest < 0 ? null : cell + lowest;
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
    this.out = this.exports.ludo_scratch(512);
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
    return Array.from(new Float32Array(this.memory.buffer, this.out, MOST_SEATS));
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
    bytes[at + PLAYERS] = whole(position.pieces.length, "the number of seats", 2, MOST_SEATS);
    bytes[at + TURN] = whole(position.turn, "turn", 0, MOST_SEATS - 1);
    bytes.fill(0, at + SIXES, at + POSITION_BYTES);
    for (const field of this.allFields) {
      for (const [seat, value] of cellsOf(position, field, this.fields.includes(field)).entries()) {
        if (field.cell < IN_SIXES) bytes[at + SIXES] |= value << (4 * field.cell);
        else bytes[at + STATE + field.cell + seat - IN_SIXES] = value;
      }
    }
    for (let seat = 0; seat < position.pieces.length; seat++) {
      const side = position.pieces[seat];
      if (!Array.isArray(side) || side.length !== count) {
        throw new LudoError(`seat ${seat} needs a list of ${count} steps under these rules`);
      }
      for (let piece = 0; piece < count; piece++) {
        bytes[at + 4 * seat + piece] = whole(side[piece], "a step", LOWEST_STEP, HIGHEST_STEP);
      }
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
    const pieces = Array.from({ length: bytes[at + PLAYERS] }, (_, seat) => side(seat));
    const position: Position & Record<string, unknown> = { pieces, turn: bytes[at + TURN] };
    const cell = (index: number): number =>
      index < IN_SIXES ? (bytes[at + SIXES] >> (4 * index)) & 15 : bytes[at + STATE + index - IN_SIXES];
    for (const field of this.fields) {
      const value = (seat: number): unknown => valueIn(cell(field.cell + seat), field);
      position[field.name] = field.is_per_seat ? pieces.map((_, seat) => value(seat)) : value(0);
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
      const position = this.readPosition(at);
      const captured = position.pieces.flatMap((_, seat) => victims(seat).map((piece) => ({ seat, piece })));
      return {
        piece: bytes[at + POSITION_BYTES],
        position,
        captured,
        game_over: bytes[at + OVER] === 1,
      };
    });
    const passAt = out + 1 + 4 * MOVE_BYTES;
    return { moves, pass: moves.length > 0 || bytes[passAt + OVER] === 1 ? null : this.readPosition(passAt) };
  }
}
