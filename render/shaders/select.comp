#version 450
// In round 0 it notes each pixel's colour so far. In later rounds it queues the pixels on edges.

#include "common.glsl"

ivec3 preview_at(ivec2 pixel) { return (ivec3(pixels[pixel_address(pixel) + word_preview]) >> ivec3(0, 8, 16)) & 255; }

// How far a pixel is from the mean of two opposite neighbours, twice over. A smooth gradient gives nothing.
int bend(ivec2 pixel, ivec3 centre, ivec2 axis) {
    return largest_of(abs(preview_at(pixel - axis) + preview_at(pixel + axis) - 2 * centre));
}

void main() {
    ivec2 pixel = invocation_pixel();
    if (!is_in_band(pixel)) return;
    int address = pixel_address(pixel);
    if (pass.round == 0) {
        ivec3 light = sum_at(address + word_direct) + sum_at(address + word_ambient) + sum_at(address + word_lamps);
        pixels[address + word_preview] = toned(light);
        return;
    }
    ivec3 centre = preview_at(pixel);
    if (max(bend(pixel, centre, ivec2(1, 0)), bend(pixel, centre, ivec2(0, 1))) < pass.contrast) return;
    work[work_list + join_queue(work_edges)] = as_word(pixel);
}
