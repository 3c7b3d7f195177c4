// The build declares the other options, presets and parts of a position, from the engine's own tables.

/** The rule options. The optional ones are left out where they are as in classic. */
export interface RuleOptions {
  pieces: number;
  play_on: boolean;
  adjacent?: boolean;
  teams?: boolean;
}

/** Its keys are the presets' names. */
export interface Presets {
  classic: true;
}

export type Preset = keyof Presets;

/** What a menu of rules needs. An option that `RuleOptions` leave out has its `classic` value. */
export interface RuleChoices {
  options: {
    name: keyof RuleOptions;
    title: string;
    meaning: string;
    values: (boolean | number | string)[];
    value_meanings: string[];
    classic: boolean | number | string;
  }[];
  presets: Preset[];
  /** A sentence for each of them. */
  preset_meanings: string[];
}

/** A preset, or the options that differ from a `preset` or from classic. */
export type Rules = Preset | (Partial<RuleOptions> & { preset?: Preset });

/**
 * The steps of each seat's pieces, and who rolls next. On the standard board, steps are -1 yard, 0 to 50 track,
 * 51 to 55 column and 56 home; `Ludo.layout` gives those of any other. Steps below -1 lie behind the start.
 */
export interface Position {
  pieces: number[][];
  turn: number;
  sixes?: number;
  /** Under Parchís, 10 or 20 that the mover must play in place of a roll. */
  bonus?: number;
}

export interface Move {
  /** In a team game it is the partner's, once the mover has finished. */
  piece: number;
  position: Position;
  captured: { seat: number; piece: number }[];
  game_over: boolean;
}

/** The legal moves by piece index; with none, `pass` is the next position, unless the game is over. */
export interface Moves {
  moves: Move[];
  pass: Position | null;
}

export interface Search {
  /** The rolls that an evaluator searches, 1 to 6. The default is 3; 1 below skill 10; and with a time limit, 6. */
  depth?: number;
  /** A time limit. It plays the deepest search that ended within it. */
  milliseconds?: number;
}

export interface Choosing extends Search {
  /** How well an evaluator plays, from 1, about as Easy does, to 10, the default. */
  skill?: number;
  /** Feeds the agent's own randomness. Without it, `Math.random` does. */
  seed?: number;
}

export interface SearchOptions extends Choosing {
  /** For a position that this package did not make. The default is an evaluator's own, or classic. */
  rules?: Rules;
}

export type Tag =
  | "captures"
  | "escapes"
  | "enters"
  | "reaches_safety"
  | "makes_block"
  | "breaks_block"
  | "walks_into_danger"
  | "reaches_home"
  | "rebounds"
  | "finishes";

export type ReasonKind =
  | "finish"
  | "capture"
  | "rebound"
  | "danger"
  | "extra_roll"
  | "entry"
  | "home"
  | "column"
  | "shelter"
  | "chasers"
  | "block"
  | "threat"
  | "targets"
  | "ground"
  | "faces"
  | "spare_roll"
  | "lead"
  | "rear";

/** One way in which a move differs from the one that it is compared with. */
export interface Reason {
  kind: ReasonKind;
  /** The piece of the moving side that it is about, if it is about one. */
  piece: number | null;
  /** The count after this move, and after the other. */
  value: number;
  other_value: number;
  /** The same in English, going on from "This move". */
  words: string;
}

/** One legal move, judged. Chances run from 0 to 1. */
export interface Explanation {
  piece: number;
  from: number;
  to: number;
  /** The mover's chance to win after it, and how far that is below the best move's. */
  win: number;
  lost: number;
  /** The chance that the piece is hit if every enemy tries in its next turn: if it stays, and after the move. */
  danger_before: number;
  danger_after: number;
  tags: Tag[];
  /** The piece of the best move, or for the best move that of the runner-up; `null` if all are worth the same. */
  compared_with: number | null;
  /** What makes the better of those two moves better, the weightiest first. */
  reasons: Reason[];
}

export interface Mistake {
  /** The roll's number in the game, from 0. */
  number: number;
  seat: number;
  roll: number;
  played: number;
  best: number;
  /** The win chance given up, and what the worst move would have given up. */
  lost: number;
  at_stake: number;
}

export interface SideReview {
  /** The rolls that offered different moves, and those on which it missed the best. */
  choices: number;
  mistakes: number;
  lost: number;
  /** 1 if it always took the best move, and 0 if always the worst. */
  accuracy: number;
  /** What all the rolls added to its win chance. */
  luck: number;
}

export interface Review {
  /** By seat. */
  sides: SideReview[];
  /** The worst first. */
  mistakes: Mistake[];
}

export interface GameOptions {
  /** The default is classic. */
  rules?: Rules;
  /** The default is 2, or 4 for teams. */
  players?: number;
  /** Plays with our die: it picks the starter, and `Game.roll` gives each roll. */
  seed?: number;
  /** With your own die, the seat that begins. The default is 0. */
  starter?: number;
}

/** A game as its seed and the piece that each roll moved, `null` where it passed. */
export interface GameRecord {
  rules: Rules;
  agents: string[];
  seed: number;
  /** The position at which it begins, if not the opening. */
  start?: Position;
  moves: (number | null)[];
}

/** A game that was played with another die. */
export interface UnseededRecord extends Omit<GameRecord, "seed"> {
  starter: number;
  rolls: number[];
}

/** Where `ludo.wasm` is, as text or a `URL`, or else its bytes. */
export type WasmSource = string | { readonly href: string } | ArrayBuffer | ArrayBufferView;

/** A row and a column of the board, from the top left. With five or six arms they are fractions. */
export type Cell = [number, number];

/** Cells by corner (red, green, white, blue, yellow, purple): `yards[corner][piece]` and `paths[corner][step]`. */
export interface Layout {
  yards: Cell[][];
  paths: Cell[][];
  safeSteps: number[];
}

/** A `Layout` with all that it takes to draw any board. */
export interface BoardLayout extends Layout {
  /** By corner, the cells of the steps -2, -3 and so on, under rules that let a piece stand behind its start. */
  behindStarts: Cell[][];
  /** By corner and step, the degrees by which that cell is turned clockwise. */
  tilts: number[][];
  /** By corner, the corners of its yard, from the one nearest the centre. Each is given as a cell that has it as its centre. */
  yardOutlines: Cell[][];
  /** That of the largest circle in a yard. */
  yardRadius: number;
  globeSteps: number[];
  /** The steps from which a move jumps on. */
  starSteps: number[];
  /** The width and the height in cells: 15 for the standard board. */
  size: number;
  /** The squares in the ring. */
  ring: number;
  lastTrackStep: number;
  /** A side has finished when all its pieces are on this step or beyond. */
  goal: number;
  /** The step of a piece that has left the game. */
  home: number;
}

export type ErrorCode =
  "bad_argument" | "bad_file" | "illegal_move" | "other_rules" | "download" | "unsupported" | "internal";

/** Bad input, or an engine that could not be loaded. One that was loaded stays usable. */
export class LudoError extends Error {
  override name = "LudoError";

  constructor(
    message?: string,
    /** As for any error, and `code`. */
    options: { cause?: unknown; code?: ErrorCode } = {},
  ) {
    super(message, options);
    this.code = options.code ?? "bad_argument";
  }

  readonly code: ErrorCode;
}
