// Wrong calls get a code and a message, and leave the library usable.

#include "ludo.h"
#include <assert.h>
#include <string.h>

#define REFUSED(call, status, cause) assert((call) == (status) && strstr(ludo_last_error(), (cause)))

static void misuse_a_game(LudoAgent *level) {
    LudoRules rules;
    LudoGame *game, *copy;
    LudoPosition position;
    LudoExplanations hint;
    const char *record;
    int32_t number;

    assert(ludo_rules_parse("\xEF\xBB\xBF# ours\r\nPieces = 2\r\nteams = True\r\n", &rules) == LUDO_STATUS_OK && rules.pieces == 2);
    REFUSED(ludo_game_new(&rules, 3, 0, &game), LUDO_STATUS_BAD_ARGUMENT, "teams need four players");
    REFUSED(ludo_rules_parse("peices = 2", &rules), LUDO_STATUS_BAD_ARGUMENT, "did you mean");
    assert(ludo_rules_parse("games = 10\nrules = \"stars\"", &rules) == LUDO_STATUS_OK && rules.capture_bonus);
    REFUSED(ludo_game_new(&rules, 2, 2, &game), LUDO_STATUS_BAD_ARGUMENT, "0 to 1");
    assert(ludo_game_new(&rules, 2, 1, &game) == LUDO_STATUS_OK);

    REFUSED(ludo_game_undo(game), LUDO_STATUS_ILLEGAL_MOVE, "no roll");
    REFUSED(ludo_game_play(game, 3, 0), LUDO_STATUS_ILLEGAL_MOVE, "cannot move");
    REFUSED(ludo_game_play(game, 6, -1), LUDO_STATUS_ILLEGAL_MOVE, "cannot be passed");
    REFUSED(ludo_game_play(game, 6, -2), LUDO_STATUS_BAD_ARGUMENT, "a piece is");
    REFUSED(ludo_game_choose(game, level, 6, &(LudoSearch){.skill = 3}, &number), LUDO_STATUS_BAD_ARGUMENT, "a baseline");
    REFUSED(ludo_game_explain(game, level, 6, NULL, &hint), LUDO_STATUS_BAD_ARGUMENT, "no win chances");
    REFUSED(ludo_game_step_at(game, 39, 40, 0, &number), LUDO_STATUS_BAD_ARGUMENT, "turns into its column");
    REFUSED(ludo_game_read("{}", &copy), LUDO_STATUS_BAD_FILE, "not a game record");
    assert(ludo_game_step_at(game, 39, 40, 1, &number) == LUDO_STATUS_OK && number == 1);
    assert(ludo_game_choose(game, level, 6, &(LudoSearch){.seed = UINT64_MAX}, &number) == LUDO_STATUS_OK);

    assert(ludo_game_play(game, 6, 2) == LUDO_STATUS_OK && ludo_game_record(game, &record) == LUDO_STATUS_OK);
    assert(ludo_game_read(record, &copy) == LUDO_STATUS_OK && ludo_game_position(copy, &position) == LUDO_STATUS_OK);
    assert(position.pieces[1][2] == 0 && position.sixes == 1);
    assert(ludo_game_set_position(game, &position) == LUDO_STATUS_OK);
    assert(ludo_game_record(game, &record) == LUDO_STATUS_OK && strstr(record, "\"start\":"));
    position.players = 3;
    memset(position.pieces, -1, sizeof position.pieces);
    REFUSED(ludo_game_set_position(game, &position), LUDO_STATUS_BAD_ARGUMENT, "has 2 players");

    // Without a seed, a level that draws its moves still draws others in other positions.
    LudoAgent *random;
    int pieces_seen = 0;
    assert(ludo_agent_named("random", &random) == LUDO_STATUS_OK);
    position.players = 2;
    for (int8_t step = 0; step < 40; step++) {
        position.pieces[1][0] = step;
        assert(ludo_game_set_position(game, &position) == LUDO_STATUS_OK);
        assert(ludo_game_choose(game, random, 6, NULL, &number) == LUDO_STATUS_OK);
        pieces_seen |= 1 << number;
    }
    assert(pieces_seen == 15);
    ludo_agent_free(random);
    ludo_game_free(game);
    ludo_game_free(copy);
    ludo_game_free(NULL);
}

int main(void) {
    LudoRules rules;
    LudoPosition position;
    LudoMoves moves;
    LudoChances chances;
    LudoAgent *agent = NULL;
    int32_t number = 42;

    REFUSED(ludo_rules_parse("clasic", &rules), LUDO_STATUS_BAD_ARGUMENT, "did you mean");
    REFUSED(ludo_rules_parse(NULL, &rules), LUDO_STATUS_BAD_ARGUMENT, "null");
    REFUSED(ludo_rules_parse("classic", NULL), LUDO_STATUS_BAD_ARGUMENT, "null");
    assert(ludo_rules_parse("{\"pieces\": 2, \"blocks\": \"none\"}", &rules) == LUDO_STATUS_OK && rules.blocks == 3);
    REFUSED(ludo_start(&rules, 9, 0, &position), LUDO_STATUS_BAD_ARGUMENT, "2 to 6 players");
    REFUSED(ludo_roll(UINT64_MAX, 0, &number), LUDO_STATUS_BAD_ARGUMENT, "a seed");
    REFUSED(ludo_agent_load((const uint8_t *)"rubbish", 7, &agent), LUDO_STATUS_BAD_FILE, "cut short");
    assert(number == 42 && agent == NULL);

    assert(ludo_start(&rules, 3, 0, &position) == LUDO_STATUS_OK && ludo_agent_named("expert", &agent) == LUDO_STATUS_OK);
    REFUSED(ludo_evaluate(agent, &rules, &position, 0, &chances), LUDO_STATUS_BAD_ARGUMENT, "no win chances");
    REFUSED(ludo_choose(NULL, &rules, &position, 6, 0, 0, &number), LUDO_STATUS_BAD_ARGUMENT, "the agent is null");
    REFUSED(ludo_moves(&rules, &position, 7, &moves), LUDO_STATUS_BAD_ARGUMENT, "a roll is 1 to 6");
    assert(ludo_choose(agent, &rules, &position, 1, 0, 0, &number) == LUDO_STATUS_OK && number == -1);

    assert(ludo_rules_get(&rules, "blocks", &number) == LUDO_STATUS_OK && number == 3);
    REFUSED(ludo_rules_get(&rules, "block", &number), LUDO_STATUS_BAD_ARGUMENT, "did you mean");
    REFUSED(ludo_position_get(&position, "tries", 6, &number), LUDO_STATUS_BAD_ARGUMENT, "a seat is 0 to 5");
    REFUSED(ludo_position_set(&position, "tries", 0, 3), LUDO_STATUS_BAD_ARGUMENT, "tries is 0 to 2");
    assert(ludo_position_set(&position, "tries", 0, 2) == LUDO_STATUS_OK && position.sixes == 2 * LUDO_TRY);
    REFUSED(ludo_moves(&rules, &position, 6, &moves), LUDO_STATUS_BAD_ARGUMENT, "under three_tries");

    for (int byte = 5; byte < 256; byte++) {
        LudoRules odd;
        memset(&position, byte, sizeof position);
        memset(&odd, byte, sizeof odd);
        assert(ludo_moves(&rules, &position, 6, &moves) == LUDO_STATUS_BAD_ARGUMENT);
        assert(ludo_start(&odd, 2, 0, &position) == LUDO_STATUS_BAD_ARGUMENT);
    }
    assert(ludo_start(&rules, 2, 0, &position) == LUDO_STATUS_OK);
    assert(ludo_choose(agent, &rules, &position, 6, 0, UINT64_MAX, &number) == LUDO_STATUS_OK);
    misuse_a_game(agent);
    ludo_agent_free(agent);
    ludo_agent_free(NULL);
    return 0;
}
