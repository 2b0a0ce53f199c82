#version 450
// Lists extra samples for the pixels on edges. The list's order varies, and nothing depends on it.

#include "buffers.glsl"
#include "fixed.glsl"
#include "film.glsl"

ivec3 preview_at(ivec2 pixel) { return (ivec3(pixels[pixel_address(pixel) + word_preview]) >> ivec3(0, 8, 16)) & 255; }

// How far a pixel is from the mean of two opposite neighbours, twice over. A smooth gradient gives nothing.
int bend(ivec2 pixel, ivec3 centre, ivec2 axis) {
    return largest_of(abs(preview_at(pixel - axis) + preview_at(pixel + axis) - 2 * centre));
}

void main() {
    const int strong_edge = 3;
    ivec2 pixel = invocation_pixel();
    if (!is_in_band(pixel)) return;
    ivec3 centre = preview_at(pixel);
    int contrast = max(bend(pixel, centre, ivec2(1, 0)), bend(pixel, centre, ivec2(0, 1)));
    if (contrast < pass.contrast) return;

    int count = contrast >= strong_edge * pass.contrast ? most_extra_samples : most_extra_samples / 2;
    int first = atomicAdd(work[work_count], count);
    atomicMax(work[0], (first + count + group_size - 1) / group_size);
    for (int index = 0; index < count; ++index) work[work_list + first + index] = pixel.y << 16 | pixel.x << 2 | index;
}
