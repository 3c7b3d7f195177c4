// Ludo RL: the rules, the baselines and trained evaluators.
//
// Start with ludo_game_new: a game holds its rules. The functions that take rules and a position do without one.
//
// Every function but ludo_last_error and those that free returns a status, and writes its result only on
// LUDO_STATUS_OK. A null pointer is an error unless it says so; any other must be valid. An agent or a game serves one
// thread at a time.

#ifndef LUDO_H
#define LUDO_H

// Generated from capi/src. To refresh it: LUDO_WRITE_HEADER=1 scripts/test

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

// It sends an enemy to its yard.
#define LUDO_TAG_CAPTURES 1

// The piece could be hit, and is now less likely to be.
#define LUDO_TAG_ESCAPES 2

// It leaves the yard.
#define LUDO_TAG_ENTERS 4

// It goes from a square where it could be captured to a safe one, or off the track.
#define LUDO_TAG_REACHES_SAFETY 8

// It joins a lone piece.
#define LUDO_TAG_MAKES_BLOCK 16

// It leaves a lone piece of what was a block.
#define LUDO_TAG_BREAKS_BLOCK 32

// More faces hit the piece than before.
#define LUDO_TAG_WALKS_INTO_DANGER 64

// It gets home, or into the German board's goal.
#define LUDO_TAG_REACHES_HOME 128

// It lands on a protected enemy, and goes back to its yard.
#define LUDO_TAG_REBOUNDS 256

// With it the side finishes.
#define LUDO_TAG_FINISHES 512

// The mistakes that a review lists for each side.
#define LUDO_WORST_KEPT 8

// The most reasons that a move has.
#define LUDO_MOST_REASONS 3

// What each try adds to a position's `sixes`.
#define LUDO_TRY 16

// How a call ended. For anything but OK, ludo_last_error gives the cause.
typedef enum LudoStatus {
  // It worked.
  LUDO_STATUS_OK = 0,
  // A null pointer, a value out of range, an unknown name, or a position that cannot arise.
  LUDO_STATUS_BAD_ARGUMENT = 1,
  // The bytes are not a whole evaluator file, or the text is not a game record.
  LUDO_STATUS_BAD_FILE = 2,
  // A fault in the library. Please report it.
  LUDO_STATUS_INTERNAL = 3,
  // The rules do not allow that move or pass. Only ludo_game_play and ludo_game_undo give it.
  LUDO_STATUS_ILLEGAL_MOVE = 4,
  // The evaluator was not trained for the rules of the game. See ludo_agent_allow_rules.
  LUDO_STATUS_OTHER_RULES = 5,
} LudoStatus;

// What a reason counts, in the position after a move. "Own" pieces are those of the side that moves.
typedef enum LudoReasonKind {
  // The reason is not in use, or is of a kind that this list lacks.
  LUDO_REASON_KIND_OTHER = 0,
  // 1 if the side has finished.
  LUDO_REASON_KIND_FINISH = 1,
  // The squares that captured pieces had come, their start squares included.
  LUDO_REASON_KIND_CAPTURE = 2,
  // 1 if the piece has rebounded to its yard.
  LUDO_REASON_KIND_REBOUND = 3,
  // The chance that one own piece is hit.
  LUDO_REASON_KIND_DANGER = 4,
  // 1 if the mover rolls again, or has a bonus to play.
  LUDO_REASON_KIND_EXTRA_ROLL = 5,
  // The own pieces that are out of the yard.
  LUDO_REASON_KIND_ENTRY = 6,
  // The own pieces that are home.
  LUDO_REASON_KIND_HOME = 7,
  // The own pieces that have left the ring for their column or home.
  LUDO_REASON_KIND_COLUMN = 8,
  // 1 if one own piece stands where a lone enemy cannot capture it.
  LUDO_REASON_KIND_SHELTER = 9,
  // The enemies that are at most twelve squares behind one own piece, if it can be captured where it stands.
  LUDO_REASON_KIND_CHASERS = 10,
  // The own pieces that stand in blocks on the ring.
  LUDO_REASON_KIND_BLOCK = 11,
  // The chance that the mover can capture in its next turn.
  LUDO_REASON_KIND_THREAT = 12,
  // The enemy pieces on the ring that are at most twelve squares ahead of an own piece, and on its way.
  LUDO_REASON_KIND_TARGETS = 13,
  // The squares that the piece gains, which differ by jumps and bounces.
  LUDO_REASON_KIND_GROUND = 14,
  // The faces of the die that some own piece could play.
  LUDO_REASON_KIND_FACES = 15,
  // 1 if the move spends the roll on a piece that had already left the ring.
  LUDO_REASON_KIND_SPARE_ROLL = 16,
  // The step from which the piece moves, where the further of the two pieces is being chased.
  LUDO_REASON_KIND_LEAD = 17,
  // The same, where it is not. The lower step is then the better.
  LUDO_REASON_KIND_REAR = 18,
} LudoReasonKind;

// A trained evaluator or a baseline.
typedef struct LudoAgent LudoAgent;

// One game: its rules, its position and the rolls so far. The caller rolls the die.
typedef struct LudoGame LudoGame;

// How to think. All zeros is the usual way, and the only one for a baseline, apart from `seed`.
typedef struct LudoSearch {
  // Feeds the agent's own randomness: another number for each move, or 0 for one that follows from the position.
  uint64_t seed;
  // The rolls searched, 1 to 6. With 0 that is 3; or 1 below skill 10; or under a time limit, as many as fit.
  int32_t depth;
  // 1 to 10, or 0 for 10. Only choosing a move takes it.
  int32_t skill;
  // The time limit, or 0 for none. In a review it is for each move.
  int32_t milliseconds;
  // 0.
  int32_t reserved;
} LudoSearch;

// A number for each seat or each piece.
typedef struct LudoChances {
  // From 0 to 1, or -1 where there is no such seat or move.
  float win[6];
} LudoChances;

// One way in which a move differs from the one that it is compared with.
typedef struct LudoReason {
  // What is counted.
  enum LudoReasonKind kind;
  // The piece of the moving side that it is about, or -1.
  int32_t piece;
  // The count after this move.
  float value;
  // The count after the other move.
  float other_value;
  // The same in English, going on from "This move". It is ASCII, and ends in a zero byte.
  char words[128];
} LudoReason;

// One legal move, judged. Chances run from 0 to 1.
typedef struct LudoExplanation {
  // The piece that moves.
  int32_t piece;
  // Its step before.
  int32_t from;
  // Its step after.
  int32_t to;
  // The sum of the LUDO_TAG values that hold.
  uint32_t tags;
  // The mover's chance to win after it.
  float win;
  // How far that is below the best move's.
  float lost;
  // The chance that the piece is hit if it stays, and every enemy tries in its next turn.
  float danger_before;
  // The same after the move.
  float danger_after;
  // The piece of the best move, or for the best move that of the runner-up; -1 if all moves are worth the same.
  int32_t compared_with;
  // How many of `reasons` are in use.
  int32_t reason_count;
  // What makes the better of those two moves better, the weightiest first.
  struct LudoReason reasons[LUDO_MOST_REASONS];
} LudoExplanation;

// Every legal move with a roll.
typedef struct LudoExplanations {
  // How many of `moves` are in use.
  int32_t count;
  // By piece index.
  struct LudoExplanation moves[4];
} LudoExplanations;

// A move that was not the best.
typedef struct LudoMistake {
  // The roll's number in the game, from 0.
  int32_t number;
  // What was rolled.
  int32_t roll;
  // The piece that moved.
  int32_t played;
  // The piece that should have.
  int32_t best;
  // The win chance given up.
  float lost;
} LudoMistake;

// How one side played.
typedef struct LudoSideReview {
  // The rolls that offered it different moves.
  int32_t choices;
  // Those on which it missed the best.
  int32_t mistakes;
  // The win chance that it gave up by them.
  float lost;
  // 1 if it always took the best move, and 0 if always the worst.
  float accuracy;
  // What all the rolls, its own and the others', added to its win chance.
  float luck;
  // The worst first. As many are in use as there are mistakes, up to LUDO_WORST_KEPT.
  struct LudoMistake worst[LUDO_WORST_KEPT];
} LudoSideReview;

// How each side played.
typedef struct LudoReview {
  // How many of `sides` are in use.
  int32_t players;
  // By seat.
  struct LudoSideReview sides[6];
} LudoReview;

// The rule options; a switch is 0 or 1. Fill it with ludo_rules_parse.
typedef struct LudoRules {
  // 1 to 4 a side.
  uint8_t pieces;
  // 0 none, 1 starts, 2 stars, 3 a list.
  uint8_t safe_squares;
  // 0 wall, 1 passable, 2 rebound, 3 none, 4 shared, 5 barrier, 6 forbidden.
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
  // The further options; all zero is classic. ludo_rules_get finds one by its name.
  uint8_t further[23];
} LudoRules;

// What an agent was trained for.
typedef struct LudoAgentInfo {
  // An evaluator's rules.
  struct LudoRules rules;
  // The only player count that an evaluator plays; 0 for a baseline, which plays any.
  uint8_t players;
  // An evaluator's checksum or a baseline's version, ending in a zero byte.
  char version[31];
} LudoAgentInfo;

// A position, before the side to move rolls.
typedef struct LudoPosition {
  // The steps of each seat's pieces: -1 yard, 0 to 50 track, 51 to 55 column, 56 home. Spare entries are ignored.
  // Other boards have other lengths. Steps below -1 lie behind the start.
  int8_t pieces[6][4];
  // 2 to 6.
  uint8_t players;
  // The seat to roll; once the game is over, the seat that ended it.
  uint8_t turn;
  // The mover's sixes in a row, under rules that count them. Under three_tries, plus LUDO_TRY for each try used.
  uint8_t sixes;
  // 1 once the game has ended. Written by the library, never read.
  uint8_t over;
  // What else the rules have a position remember; all zero is as a game begins. Use ludo_position_get and
  // ludo_position_set.
  uint8_t state[20];
} LudoPosition;

// A legal move.
typedef struct LudoMove {
  // The position after.
  struct LudoPosition position;
  // The piece that moves. In a team game it is the partner's, once the mover has finished.
  uint8_t piece;
  // For each seat, a bit for each of its pieces that is captured.
  uint8_t captured[6];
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

// The piece to move with `roll`, or -1 if none can. It does not play it. A null `search` is all zeros.
enum LudoStatus ludo_game_choose(const struct LudoGame *game,
                                 struct LudoAgent *agent,
                                 int32_t roll,
                                 const struct LudoSearch *search,
                                 int32_t *piece);

// Each seat's chance to win, before the side to move rolls. A null `search` is all zeros.
enum LudoStatus ludo_game_evaluate(const struct LudoGame *game,
                                   struct LudoAgent *agent,
                                   const struct LudoSearch *search,
                                   struct LudoChances *by_seat);

// What each move with `roll` is worth and does, for a hint. A null `search` is all zeros.
enum LudoStatus ludo_game_explain(const struct LudoGame *game,
                                  struct LudoAgent *agent,
                                  int32_t roll,
                                  const struct LudoSearch *search,
                                  struct LudoExplanations *explanations);

// The mistakes and the luck in the rolls so far. A null `search` is all zeros.
enum LudoStatus ludo_game_review(const struct LudoGame *game,
                                 struct LudoAgent *agent,
                                 const struct LudoSearch *search,
                                 struct LudoReview *review);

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

// Lets an evaluator play `rules` although it was trained under others, and so judges them less well. Without this such a
// game gives LUDO_STATUS_OTHER_RULES. It takes the place of any rules that were allowed before.
enum LudoStatus ludo_agent_allow_rules(struct LudoAgent *agent,
                                       const struct LudoRules *rules);

// Frees an agent. Null is allowed.
void ludo_agent_free(struct LudoAgent *agent);

// What an agent was trained for.
enum LudoStatus ludo_agent_info(const struct LudoAgent *agent, struct LudoAgentInfo *info);

// The setting of the option `name`, such as "teams": 0 or 1 for a switch, a count, or the number of a named setting.
//
// # Safety
// `name` is null or ends in a zero byte.
enum LudoStatus ludo_rules_get(const struct LudoRules *rules,
                               const char *name,
                               int32_t *setting);

// What a position remembers under `name`: a number of the mover's, such as "tries" or "bonus", or one of `seat`, such as
// "has_captured", which is 0 or 1. A piece or a seat that is null in JSON is -1.
//
// # Safety
// `name` is null or ends in a zero byte.
enum LudoStatus ludo_position_get(const struct LudoPosition *position,
                                  const char *name,
                                  int32_t seat,
                                  int32_t *value);

// Changes it. The next call that takes the position checks that it can arise.
//
// # Safety
// `name` is null or ends in a zero byte.
enum LudoStatus ludo_position_set(struct LudoPosition *position,
                                  const char *name,
                                  int32_t seat,
                                  int32_t value);

// Starts a game of 2 to 6 `players`, in which the seat `starter` rolls first.
enum LudoStatus ludo_game_new(const struct LudoRules *rules,
                              int32_t players,
                              int32_t starter,
                              struct LudoGame **game);

// Reads one game record, and checks every move.
//
// # Safety
// `record` is null or ends in a zero byte.
enum LudoStatus ludo_game_read(const char *record, struct LudoGame **game);

// Frees a game. Null is allowed.
void ludo_game_free(struct LudoGame *game);

// The game's rules.
enum LudoStatus ludo_game_rules(const struct LudoGame *game, struct LudoRules *rules);

// The position now.
enum LudoStatus ludo_game_position(const struct LudoGame *game, struct LudoPosition *position);

// Goes on from another position under the same rules, and forgets the rolls so far.
// An engine that keeps its own board calls this before it asks for a move.
enum LudoStatus ludo_game_set_position(struct LudoGame *game, const struct LudoPosition *position);

// Every legal move with `roll`.
enum LudoStatus ludo_game_moves(const struct LudoGame *game, int32_t roll, struct LudoMoves *moves);

// Plays `roll` with `piece`, or with -1 passes a roll that no piece can play. A refusal changes nothing.
// While the position has a "bonus", that is the roll, and the die is not thrown.
enum LudoStatus ludo_game_play(struct LudoGame *game,
                               int32_t roll,
                               int32_t piece);

// Takes back the last roll.
enum LudoStatus ludo_game_undo(struct LudoGame *game);

// The game so far as a record without a seed, which names the seats by their colours. `ludo analyse` and the board
// read it. The game owns the text, which stays valid until the next call of this function on it.
enum LudoStatus ludo_game_record(struct LudoGame *game,
                                 const char **record);

// The step of a piece on `square` of your own ring, where its side enters on `start_square`. Your numbers may begin
// anywhere; `are_reversed` is 1 if they fall in the direction of play, and otherwise 0.
enum LudoStatus ludo_game_step_at(const struct LudoGame *game,
                                  int32_t square,
                                  int32_t start_square,
                                  int32_t are_reversed,
                                  int32_t *step);

// Reads a preset's name, such as "classic" or "german", a JSON object of options, or the text of a TOML file of
// rules or of training settings.
//
// # Safety
// `text` is null or ends in a zero byte.
enum LudoStatus ludo_rules_parse(const char *text,
                                 struct LudoRules *rules);

// Roll `number` of the game `seed`, counted from 0. A bonus is no roll of the die, and has no number. A seed is below 2^53.
enum LudoStatus ludo_roll(uint64_t seed,
                          uint64_t number,
                          int32_t *roll);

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
// The library owns it, so P/Invoke must declare it as IntPtr: the marshaller would free a string.
const char *ludo_last_error(void);

// The piece to move, or -1 if none can. `depth` is an evaluator's rolls searched, 1 to 6, or 0 for the usual 3;
// a baseline takes 0. `seed` feeds only the agent's own randomness: any number will do, but give another for each move.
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

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* LUDO_H */
