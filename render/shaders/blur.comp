#version 450
// Blurs the glow's grid: along rows in round 0, which also turns sums into means, and along columns in round 1.

#include "common.glsl"
#include "glow.glsl"

void main() {
    const int radius = 14;
    ivec2 cell = invocation_cell();
    int round = pass.round;
    // A cell's sum has at most 26 bits, and its mean keeps 14.
    int per_pixel = (1 << 30) / pick(round == 0, frame.glow_cell * frame.glow_cell, 1);
    ivec3 total = ivec3(0);
    int weights = 0;
    [[dont_unroll]] for (int offset = -radius; offset <= radius; ++offset) {
        // A tight halo within a wide one.
        int weight = (4 * exp_negative(offset * offset * (one / 5)) + exp_negative(offset * offset * (one / 64))) >> 8;
        total += weight * mul_shift(glow_at(cell + offset * ivec2(1 - round, round), round), ivec3(per_pixel), 30);
        weights += weight;
    }
    store_words(glow_address(cell, 1 - round), ivec4(total / weights, 0), pick(all(lessThan(cell, glow_size)), 3, 0));
}
