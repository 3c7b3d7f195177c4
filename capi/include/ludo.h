// Ludo RL: the rules, the baselines and trained evaluators.
//
// Every function but ludo_last_error and ludo_agent_free returns a status, and writes its result only on
// LUDO_STATUS_OK. A null pointer is an error; any other must be valid. One agent serves one thread at a time.

#ifndef LUDO_H
#define LUDO_H

// Generated from capi/src. To refresh it: LUDO_WRITE_HEADER=1 scripts/test

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

// How a call ended. For anything but OK, ludo_last_error gives the cause.
typedef enum LudoStatus {
  // It worked.
  LUDO_STATUS_OK = 0,
  // A null pointer, a value out of range, an unknown name, or a position that cannot arise.
  LUDO_STATUS_BAD_ARGUMENT = 1,
  // The bytes are not a whole evaluator file.
  LUDO_STATUS_BAD_FILE = 2,
  // A fault in the library. Please report it.
  LUDO_STATUS_INTERNAL = 3,
} LudoStatus;

// A trained evaluator or a baseline.
typedef struct LudoAgent LudoAgent;

// The rule options; a switch is 0 or 1. Fill it with ludo_rules_parse.
typedef struct LudoRules {
  // 1 to 4 a side.
  uint8_t pieces;
  // 0 none, 1 starts, 2 stars.
  uint8_t safe_squares;
  // 0 wall, 1 passable, 2 rebound, 3 none.
  uint8_t blocks;
  // A one also enters a piece.
  uint8_t enter_on_one;
  // A side with no piece out enters on any roll.
  uint8_t free_entry;
  // The third six in a row is not played.
  uint8_t third_six_lost;
  // A capture gives another roll.
  uint8_t capture_bonus;
  // Reaching home gives another roll.
  uint8_t home_bonus;
  // The others play on for places.
  uint8_t play_on;
  // Zero: room for later options.
  uint8_t reserved[7];
} LudoRules;

// What an agent was trained for.
typedef struct LudoAgentInfo {
  // An evaluator's rules. It plays under others too, less well.
  struct LudoRules rules;
  // The only player count that an evaluator plays; 0 for a baseline, which plays any.
  uint8_t players;
  // An evaluator's checksum or a baseline's version, ending in a zero byte.
  char version[31];
} LudoAgentInfo;

// A position, before the side to move rolls.
typedef struct LudoPosition {
  // The steps of each seat's pieces: -1 yard, 0 to 50 track, 51 to 55 column, 56 home. Spare entries are ignored.
  int8_t pieces[4][4];
  // 2 to 4.
  uint8_t players;
  // The seat to roll; once the game is over, the seat that ended it.
  uint8_t turn;
  // The mover's sixes in a row; 0 without third_six_lost.
  uint8_t sixes;
  // 1 once the game has ended. Written by the library, never read.
  uint8_t over;
} LudoPosition;

// A number for each seat or each piece.
typedef struct LudoChances {
  // From 0 to 1, or -1 where there is no such seat or move.
  float win[4];
} LudoChances;

// A legal move.
typedef struct LudoMove {
  // The position after.
  struct LudoPosition position;
  // The piece that moves.
  uint8_t piece;
  // For each seat, a bit for each of its pieces that is captured.
  uint8_t captured[4];
} LudoMove;

// What a roll allows.
typedef struct LudoMoves {
  // How many of `moves` are in use.
  uint8_t count;
  // By piece index.
  struct LudoMove moves[4];
  // If count is 0, the position after the roll passes.
  struct LudoPosition pass;
} LudoMoves;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Loads an evaluator from the bytes of its .safetensors file, which are not needed afterwards.
//
// # Safety
// `bytes` is null or points to `length` bytes.
enum LudoStatus ludo_agent_load(const uint8_t *bytes, size_t length, struct LudoAgent **agent);

// Makes a baseline, such as "easy" or "expert".
//
// # Safety
// `name` is null or ends in a zero byte.
enum LudoStatus ludo_agent_named(const char *name, struct LudoAgent **agent);

// Frees an agent. Null is allowed.
void ludo_agent_free(struct LudoAgent *agent);

// What an agent was trained for.
enum LudoStatus ludo_agent_info(const struct LudoAgent *agent, struct LudoAgentInfo *info);

// The piece to move, or -1 if none can. `depth` is an evaluator's rolls searched, 1 to 6, or 0 for the usual 3;
// a baseline takes 0. `seed` feeds only the agent's own randomness: give another for each move, below 2^53.
enum LudoStatus ludo_choose(struct LudoAgent *agent,
                            const struct LudoRules *rules,
                            const struct LudoPosition *position,
                            int32_t roll,
                            int32_t depth,
                            uint64_t seed,
                            int32_t *piece);

// Each seat's chance to win, before the side to move rolls. Depth 1 is the evaluator's own word.
enum LudoStatus ludo_evaluate(struct LudoAgent *agent,
                              const struct LudoRules *rules,
                              const struct LudoPosition *position,
                              int32_t depth,
                              struct LudoChances *by_seat);

// The mover's chance to win after each piece plays `roll`, for a hint.
enum LudoStatus ludo_move_values(struct LudoAgent *agent,
                                 const struct LudoRules *rules,
                                 const struct LudoPosition *position,
                                 int32_t roll,
                                 int32_t depth,
                                 struct LudoChances *by_piece);

// Reads a preset's name ("classic", "stars", "casual") or a JSON object of options.
//
// # Safety
// `text` is null or ends in a zero byte.
enum LudoStatus ludo_rules_parse(const char *text, struct LudoRules *rules);

// Roll `number` of the game `seed`, counted from 0. A seed is below 2^53.
enum LudoStatus ludo_roll(uint64_t seed, uint64_t number, int32_t *roll);

// The first position of the game `seed`, with the turn on the side that won the roll-off.
enum LudoStatus ludo_start(const struct LudoRules *rules,
                           int32_t players,
                           uint64_t seed,
                           struct LudoPosition *position);

// Every legal move with `roll`. A game that is over has none, and passes to itself.
enum LudoStatus ludo_moves(const struct LudoRules *rules,
                           const struct LudoPosition *position,
                           int32_t roll,
                           struct LudoMoves *moves);

// The cause of this thread's last failure, in UTF-8. It stays valid until the thread's next failure.
const char *ludo_last_error(void);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* LUDO_H */
