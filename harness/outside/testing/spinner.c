// A game for benchmarks: 2,000 ticks, each of as many multiplications as its argument says.
#include <retick/game.h>
#include <stdlib.h>

int main(int argc, char** argv) {
    static uint64_t numbers[1024];
    const long rounds = argc > 1 ? atol(argv[1]) : 0;
    retick_game* game = RETICK_OPEN("spinner", 1, NULL);
    RETICK_VALUES(retick_fixed_array(game, "numbers", numbers, 1024, sizeof *numbers), uint64_t, RETICK_UINT);
    uint64_t number = 1;
    while ((retick_driven(game) || retick_tick(game) < 2000) && RETICK_BEGIN(game)) {
        for (long round = 0; round < rounds; ++round) numbers[round % 1024] = number = number * number + 12345;
        RETICK_END(game);
    }
    retick_close(game);
}
