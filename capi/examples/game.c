// A whole game through the C library: an evaluator at skill 6 against Easy, and then a review.
// docs/export.md says how to build it.

#include "ludo.h"
#include <stdio.h>

#define TRY(call) if ((call) != LUDO_STATUS_OK) { fprintf(stderr, "%s\n", ludo_last_error()); return 1; }

int main(int argc, char **argv) {
    static uint8_t bytes[8 << 20];
    FILE *file = argc == 2 ? fopen(argv[1], "rb") : NULL;
    if (!file) { fprintf(stderr, "usage: game EVALUATOR.safetensors\n"); return 2; }
    size_t length = fread(bytes, 1, sizeof bytes, file);
    fclose(file);

    LudoAgent *network, *easy;
    LudoAgentInfo info;
    LudoGame *game;
    LudoPosition position;
    TRY(ludo_agent_load(bytes, length, &network));
    TRY(ludo_agent_named("easy", &easy));
    TRY(ludo_agent_info(network, &info));
    TRY(ludo_game_new(&info.rules, info.players, 0, &game));
    TRY(ludo_game_position(game, &position));

    int number = 0;
    for (; !position.over; number++) {
        int32_t roll, piece;
        LudoSearch search = {.seed = 1 + number, .skill = position.turn == 0 ? 6 : 0};
        TRY(ludo_roll(7, number, &roll)); // or any die of your own
        TRY(ludo_game_choose(game, position.turn == 0 ? network : easy, roll, &search, &piece));
        TRY(ludo_game_play(game, roll, piece));
        TRY(ludo_game_position(game, &position));
    }

    LudoReview review;
    TRY(ludo_game_review(game, network, NULL, &review));
    printf("seat %d wins after %d rolls\n", position.turn, number);
    for (int seat = 0; seat < review.players; seat++) {
        const LudoSideReview *side = &review.sides[seat];
        printf("seat %d: accuracy %.3f, worst at roll %d\n", seat, side->accuracy, side->worst[0].number);
    }
    ludo_game_free(game);
    ludo_agent_free(network);
    ludo_agent_free(easy);
    return 0;
}
