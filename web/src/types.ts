/** Every rule option. */
export interface RuleOptions {
  pieces: number;
  safe_squares: "none" | "starts" | "stars";
  blocks: "wall" | "passable" | "rebound" | "none";
  enter_on_one: boolean;
  free_entry: boolean;
  third_six_lost: boolean;
  capture_bonus: boolean;
  home_bonus: boolean;
  play_on: boolean;
}

/** A preset, or the options that differ from classic. */
export type Rules = "classic" | "stars" | "casual" | Partial<RuleOptions>;

/** The steps of each seat's pieces (-1 yard, 0 to 50 track, 51 to 55 column, 56 home), and who rolls next. */
export interface Position {
  pieces: number[][];
  turn: number;
  sixes?: number;
}

export interface Move {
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

/** A row and a column of the 15×15 board, from the top left. */
export type Cell = [number, number];

/** Cells by corner (red, green, white, blue): `yards[corner][piece]` and `paths[corner][step]`. */
export interface Layout {
  yards: Cell[][];
  paths: Cell[][];
  safeSteps: number[];
}

/** Bad input. The engine stays usable. */
export class LudoError extends Error {
  override name = "LudoError";
}
