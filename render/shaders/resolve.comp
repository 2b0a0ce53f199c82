#version 450
// Turns each pixel's sums into sRGB, with the rays that it cast in the top byte.

#include "buffers.glsl"
#include "fixed.glsl"
#include "film.glsl"

layout(std430, binding = binding_results) writeonly buffer Results { int results[]; };

// Samples on the pixel's own plane count most, then those that face the same way, then any surface.
int likeness(int plane, int other) {
    const int near_half_voxels = 5;
    int apart = abs((plane >> 6) - (other >> 6) << 21 >> 21);
    bool parallel = (plane & 63) == (other & 63);
    return other == 0 ? 0 : !parallel ? 1 : apart <= near_half_voxels ? 16 : 2;
}

// Any 4x4 pixels hold each of the sixteen occlusion directions once, so on a plane their mean has no noise.
int smoothed_openness(ivec2 pixel) {
    int plane = int(uint(pixels[pixel_address(pixel) + word_shade]) >> openness_sum_bits);
    int total = 0;
    int weights = 0;
    for (int index = 0; index < 16; ++index) {
        uint shade = uint(pixels[pixel_address(pixel + ivec2(index & 3, index >> 2) - 2) + word_shade]);
        int weight = likeness(plane, int(shade >> openness_sum_bits));
        total += weight * int(shade & ((1u << openness_sum_bits) - 1u));
        weights += weight;
    }
    return weights == 0 ? one : share_of(total, max(weights * pass.whole_samples << openness_bits, 1));
}

ivec3 sum_at(int address) { return ivec3(pixels[address], pixels[address + 1], pixels[address + 2]); }

void main() {
    // What blocks the sky also reflects some light, and warmer light at that.
    const ivec3 enclosed = ivec3(MILLI(340), MILLI(270), MILLI(200));
    ivec2 pixel = invocation_pixel();
    if (!is_in_band(pixel)) return;
    int address = pixel_address(pixel);
    int tally = pixels[address + word_tally];
    ivec3 ambient = mul(sum_at(address + word_ambient), lerp(enclosed, ivec3(one), smoothed_openness(pixel)));
    ivec3 light = (sum_at(address + word_direct) + ambient) / max(tally & ((1 << tally_sample_bits) - 1), 1);
    results[pixel.y * frame.width + pixel.x] = toned(light) | min(tally >> tally_sample_bits, 255) << 24;
}
