#version 450
// Adds the glow to the light of a band. Packed light then becomes sRGB.

#include "common.glsl"
#include "glow.glsl"

layout(std430, binding = binding_results) buffer Results {
    int results[];
};

void main() {
    ivec2 pixel = invocation_pixel();
    if (!is_in_band(pixel)) return;
    // In cells from the centre of the cell before the first.
    ivec2 at = ((2 * in_frame(pixel) + 1 + frame.glow_cell) << 15) / frame.glow_cell;
    ivec2 cell = (at >> 16) - 1;
    ivec2 part = at & (one - 1);
    ivec3 halo = lerp(lerp(glow_at(cell, 0), glow_at(cell + ivec2(1, 0), 0), part.x),
                      lerp(glow_at(cell + ivec2(0, 1), 0), glow_at(cell + 1, 0), part.x), part.y);
    int place = pixel.y * frame.width + pixel.x;
    halo = mul(halo, frame.glow);
    if (is_linear) {
        halo = mul(halo << (16 - light_bits), results[linear_words * place + 3]);
        for (int part = 0; part < 3; ++part) results[linear_words * place + part] += halo[part];
    } else {
        results[place] = toned(unpacked(results[place]) + halo);
    }
}
