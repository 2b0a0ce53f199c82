#version 450
// Blurs the glow's grid: along rows in round 0, which also turns sums into means, and along columns in round 1.

#include "common.glsl"
#include "glow.glsl"

void main() {
    const int radius = 14;
    ivec2 cell = invocation_pixel();
    if (any(greaterThanEqual(cell, ivec2(frame.glow_width, frame.glow_height)))) return;
    int area = pick(pass.round == 0, frame.glow_cell * frame.glow_cell, 1);
    ivec3 total = ivec3(0);
    int weights = 0;
    for (int offset = -radius; offset <= radius; ++offset) {
        // A tight halo within a wide one.
        int weight = (4 * exp_negative(offset * offset * (one / 5)) + exp_negative(offset * offset * (one / 64))) >> 8;
        total += weight * (glow_at(cell + offset * ivec2(1 - pass.round, pass.round), pass.round) / area);
        weights += weight;
    }
    int address = glow_address(cell, 1 - pass.round);
    for (int part = 0; part < 3; ++part) glow[address + part] = total[part] / weights;
}
