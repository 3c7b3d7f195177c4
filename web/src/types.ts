/** The rule options. The optional ones are left out where they are as in classic. */
export interface RuleOptions {
  pieces: number;
  safe_squares: "none" | "starts" | "stars";
  blocks: "wall" | "passable" | "rebound" | "none" | "shared";
  enter_on_one: boolean;
  free_entry: boolean;
  third_six_lost: boolean;
  capture_bonus: boolean;
  home_bonus: boolean;
  play_on: boolean;
  board?: "ludo" | "danish" | "german";
  pieces_out?: number;
  pieces_to_win?: number;
  bounce?: boolean;
  three_tries?: boolean;
  must_enter?: boolean;
  adjacent?: boolean;
  teams?: boolean;
}

export type Preset = "classic" | "stars" | "casual" | "mobile" | "sprint" | "danish" | "german";

/** What a menu of rules needs. An option that `RuleOptions` leave out has the first of its `values`. */
export interface RuleChoices {
  options: { name: keyof RuleOptions; meaning: string; values: (boolean | number | string)[] }[];
  presets: Preset[];
}

/** A preset, or the options that differ from classic. */
export type Rules = Preset | Partial<RuleOptions>;

/**
 * The steps of each seat's pieces, and who rolls next. Steps are -1 yard, 0 to 50 track, 51 to 55 column and 56 home;
 * on the German board, 0 to 39 track and 40 to 43 goal.
 */
export interface Position {
  pieces: number[][];
  turn: number;
  sixes?: number;
  /** Only under `three_tries`. */
  tries?: number;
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

export interface SearchOptions {
  /** The rolls that an evaluator searches, 1 to 6. The default is 3. */
  depth?: number;
  /** The default is the rules that an evaluator was trained under, and classic for a level. */
  rules?: Rules;
  /** Feeds a level's own randomness. Without it, `Math.random` does. */
  seed?: number;
}

/** A game as its seed and the piece that each roll moved, `null` where it passed. */
export interface GameRecord {
  rules: Rules;
  agents: string[];
  seed: number;
  moves: (number | null)[];
}

/** A row and a column of the board, from the top left. */
export type Cell = [number, number];

/** Cells by corner (red, green, white, blue): `yards[corner][piece]` and `paths[corner][step]`. */
export interface Layout {
  yards: Cell[][];
  paths: Cell[][];
  safeSteps: number[];
}

/** A `Layout` with all that it takes to draw any board. */
export interface BoardLayout extends Layout {
  globeSteps: number[];
  /** The steps from which a move jumps on. */
  starSteps: number[];
  /** Cells along a side: 15, or 11 on the German board. */
  size: number;
  /** The squares in the ring. */
  ring: number;
  lastTrackStep: number;
  /** A side has finished when all its pieces are on this step or beyond. */
  goal: number;
}

/** Bad input. The engine stays usable. */
export class LudoError extends Error {
  override name = "LudoError";
}
