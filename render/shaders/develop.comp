#version 450
// Adds the glow to the light of a band. Packed light then becomes sRGB.

#include "common.glsl"
#include "glow.glsl"

void main() {
    ivec2 pixel = invocation_cell();
    // In cells from the centre of the cell before the first.
    ivec2 at = ((2 * in_frame(pixel) + 1 + frame.glow_cell) << 15) / frame.glow_cell;
    ivec2 cell = (at >> 16) - 1;
    ivec2 part = at & (one - 1);
    ivec3 halo = lerp(lerp(glow_at(cell, 0), glow_at(cell + ivec2(1, 0), 0), part.x),
                      lerp(glow_at(cell + ivec2(0, 1), 0), glow_at(cell + 1, 0), part.x), part.y);
    halo = mul(halo, frame.glow);
    int place = pick(is_in_band(pixel), pixel.y * frame.width + pixel.x, 0);
    if (is_linear) {
        int address = scratch_map.results + linear_words * place;
        ivec4 light = scratch_row(address >> 2);
        light.rgb += mul(halo << (16 - light_bits), light.a);
        store_words(address, light, pick(is_in_band(pixel), 3, 0));
    } else {
        int address = scratch_map.results + place;
        store_words(address, ivec4(toned(unpacked(scratch_word(address)) + halo)), int(is_in_band(pixel)));
    }
}
