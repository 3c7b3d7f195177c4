// Wrong calls get a code and a message, and leave the library usable.

#include "ludo.h"
#include <assert.h>
#include <string.h>

#define REFUSED(call, status, cause) assert((call) == (status) && strstr(ludo_last_error(), (cause)))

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
    REFUSED(ludo_start(&rules, 9, 0, &position), LUDO_STATUS_BAD_ARGUMENT, "2, 3 or 4 players");
    REFUSED(ludo_roll(UINT64_MAX, 0, &number), LUDO_STATUS_BAD_ARGUMENT, "a seed");
    REFUSED(ludo_agent_load((const uint8_t *)"rubbish", 7, &agent), LUDO_STATUS_BAD_FILE, "cut short");
    assert(number == 42 && agent == NULL);

    assert(ludo_start(&rules, 3, 0, &position) == LUDO_STATUS_OK && ludo_agent_named("expert", &agent) == LUDO_STATUS_OK);
    REFUSED(ludo_evaluate(agent, &rules, &position, 0, &chances), LUDO_STATUS_BAD_ARGUMENT, "no win chances");
    REFUSED(ludo_choose(NULL, &rules, &position, 6, 0, 0, &number), LUDO_STATUS_BAD_ARGUMENT, "the agent is null");
    REFUSED(ludo_moves(&rules, &position, 7, &moves), LUDO_STATUS_BAD_ARGUMENT, "a roll is 1 to 6");
    assert(ludo_choose(agent, &rules, &position, 1, 0, 0, &number) == LUDO_STATUS_OK && number == -1);

    for (int byte = 5; byte < 256; byte++) {
        LudoRules odd;
        memset(&position, byte, sizeof position);
        memset(&odd, byte, sizeof odd);
        assert(ludo_moves(&rules, &position, 6, &moves) == LUDO_STATUS_BAD_ARGUMENT);
        assert(ludo_start(&odd, 2, 0, &position) == LUDO_STATUS_BAD_ARGUMENT);
    }
    ludo_agent_free(agent);
    ludo_agent_free(NULL);
    return 0;
}
