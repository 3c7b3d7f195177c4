// Games as the lines of a record file.

import { large, type Runtime, refuseOtherKeys, toJson } from "./runtime.js";
import {
  type GameRecord,
  LudoError,
  type Position,
  type RuleOptions,
  type Rules,
  type UnseededRecord,
} from "./types.js";

export type CheckedRecord = UnseededRecord & { rules: RuleOptions; seed?: number };

/** Replays a line, and gives it back with all its keys. */
export function check(runtime: Runtime, line: string): CheckedRecord {
  runtime.send(line);
  return runtime.json(runtime.exports.ludo_read_record(runtime.out));
}

/** The line of `game`, with its dice written out and its seed left out. It is not yet checked. */
export function unseededLine(runtime: Runtime, game: GameRecord | UnseededRecord): string {
  const hasSeed = typeof game === "object" && game !== null && "seed" in game;
  refuseOtherKeys(
    game,
    ["rules", "agents", "start", "moves", ...(hasSeed ? ["seed"] : ["starter", "rolls"])],
    "a game",
  );
  const { rules, agents, start, moves } = game;
  if (!Array.isArray(agents) || !Array.isArray(moves)) throw new LudoError("a game has lists of agents and of moves");
  const dice = hasSeed ? diceOf(runtime, game) : { starter: game.starter, rolls: game.rolls };
  return toJson({ format: "ludo-rl record", format_version: 1, rules, agents, start, ...dice, moves });
}

export function fullLine(runtime: Runtime, game: GameRecord | UnseededRecord): string {
  const line = unseededLine(runtime, game);
  // With its seed it is written as the native command would write it.
  return JSON.stringify(check(runtime, "seed" in game ? seededLine(runtime, line, game) : line));
}

function seededLine(runtime: Runtime, unseeded: string, { seed, start }: GameRecord): string {
  return toJson({ ...check(runtime, unseeded), seed, start });
}

function diceOf(
  runtime: Runtime,
  { rules, agents, seed, start, moves }: GameRecord,
): { starter: number; rolls: number[] } {
  runtime.check(runtime.exports.ludo_start(runtime.rules(rules), agents.length, large(seed, "a seed"), runtime.out));
  const opening = runtime.readPosition(runtime.out);
  // Only playing the game shows where bonuses come. The record's check names any move that is wrong.
  let position = "bonus" in opening ? (start ?? opening) : undefined;
  let thrown = 0;
  const rolls = moves.map((piece) => {
    const roll = position?.bonus || runtime.roll(seed, thrown++);
    position &&= after(runtime, rules, position, roll, piece);
    return roll;
  });
  return { starter: (start ?? opening).turn, rolls };
}

function after(
  runtime: Runtime,
  rules: Rules,
  position: Position,
  roll: number,
  piece: number | null,
): Position | undefined {
  runtime.check(runtime.exports.ludo_moves(runtime.rules(rules), runtime.position(position), roll, runtime.out));
  const { moves, pass } = runtime.readMoves();
  return moves.find((move) => move.piece === piece)?.position ?? pass ?? undefined;
}
