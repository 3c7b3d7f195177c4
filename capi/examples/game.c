// A whole game through the C library: an evaluator against Easy. docs/export.md says how to build it.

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
    LudoPosition position;
    LudoChances chances;
    const uint64_t seed = 7;
    uint64_t number = 0;
    TRY(ludo_agent_load(bytes, length, &network));
    TRY(ludo_agent_named("easy", &easy));
    TRY(ludo_agent_info(network, &info));
    TRY(ludo_start(&info.rules, info.players, seed, &position));

    for (; !position.over; number++) {
        int32_t roll, piece;
        LudoMoves legal;
        TRY(ludo_roll(seed, number, &roll));
        TRY(ludo_moves(&info.rules, &position, roll, &legal));
        TRY(ludo_choose(position.turn == 0 ? network : easy, &info.rules, &position, roll, 0, number, &piece));
        position = legal.pass;
        for (int i = 0; i < legal.count; i++)
            if (legal.moves[i].piece == piece) position = legal.moves[i].position;
    }

    TRY(ludo_evaluate(network, &info.rules, &position, 1, &chances));
    printf("seat %d wins after %d rolls, with a chance of %.0f\n", position.turn, (int)number, chances.win[position.turn]);
    ludo_agent_free(network);
    ludo_agent_free(easy);
    return 0;
}
