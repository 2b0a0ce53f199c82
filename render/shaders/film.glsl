// The sums that a band's pixels gather. Only additions reach them, so the order of samples cannot matter.

const int word_direct = 0;
const int word_ambient = 3;
const int word_tally = 6;    // Rays above samples.
const int word_shade = 7;    // The first sample's plane, above the sum of openness.
const int word_preview = 8;  // The first sample as a colour, for finding edges.

const int tally_sample_bits = 8;
const int openness_bits = 8;
const int openness_sum_bits = 15;

// The pixel of this invocation, within the band. Eight invocations in a row cover a block of 4x2, as rays that run
// together on one SIMD unit should be alike.
ivec2 invocation_pixel() {
    int index = int(gl_LocalInvocationIndex);
    return ivec2(gl_WorkGroupID.xy) * tile_side + ivec2((index & 3) | (index >> 1 & 4), (index >> 2 & 1) | (index >> 3 & 6));
}

bool is_in_band(ivec2 pixel) { return pixel.x < frame.width && pixel.y < pass.rows; }

// The address of a pixel's words; outside the band, that of the nearest one.
int pixel_address(ivec2 pixel) {
    pixel = clamp(pixel, ivec2(0), ivec2(frame.width, pass.rows) - 1);
    return (pixel.y * frame.width + pixel.x) * pixel_words;
}

ivec3 to_film(ivec3 light) { return clamp(light >> (16 - light_bits), 0, tone_entries - 1); }

// Light with `light_bits`, as sRGB bytes with red lowest.
int toned(ivec3 light) {
    light = min(light, tone_entries - 1);
    return tone[light.r] | tone[light.g] << 8 | tone[light.b] << 16;
}
