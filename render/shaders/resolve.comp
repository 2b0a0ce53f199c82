#version 450
// Turns each pixel's sums into its colour: sRGB, or packed light if the glow is still to be added, or light and alpha.

#include "common.glsl"
#include "glow.glsl"
#include "style.glsl"

layout(std430, binding = binding_results) writeonly buffer Results {
    int results[];
};

// Samples on the pixel's own plane count most, then those that face the same way, then any surface.
int likeness(int plane, int other) {
    const int near_half_voxels = 5;
    int apart = abs((plane >> 6) - (other >> 6) << 21 >> 21);
    bool parallel = (plane & 63) == (other & 63);
    return pick(other == 0, 0, pick(!parallel, 1, pick(apart <= near_half_voxels, 16, 2)));
}

struct Smoothed {
    int openness;
    int lamps;
    int beam;
    ivec3 bounce;
};

int share_seen(ivec2 counts) {
    return pick(counts.y == 0, one, share_of(counts.x, max(counts.y, 1)));
}

// The denoiser. Any 4x4 pixels hold each of sixteen choices of a random ray once, so on a plane their mean has no
// noise. With many samples there is less to remove, and a pixel trusts its own more.
Smoothed smoothed(ivec2 pixel) {
    int plane = int(uint(pixels[pixel_address(pixel) + word_shade]) >> openness_sum_bits);
    int depth = pixels[pixel_address(pixel) + word_depth];
    int occlusion = 0;
    int weights = 0;
    ivec2 lamps = ivec2(0);
    ivec2 beam = ivec2(0);
    ivec3 bounce = ivec3(0);
    for (int index = 0; index < 16; ++index) {
        ivec2 offset = ivec2(index & 3, index >> 2) - 2;
        int address = pixel_address(pixel + offset);
        uint shade = uint(pixels[address + word_shade]);
        int trust = pick(offset == ivec2(0), 1 + pass.whole_samples / 8, frame.denoise);
        int weight = trust * likeness(plane, int(shade >> openness_sum_bits));
        occlusion += weight * int(shade & ((1u << openness_sum_bits) - 1u));
        weights += weight;
        if (has_bounce) bounce += weight * sum_at(address + word_bounce);
        if (has_lamps) lamps += (weight + trust) * ((ivec2(pixels[address + word_seen]) >> ivec2(0, 8)) & 255);
        if (has_weather) {
            int as_far = pick(abs(pixels[address + word_depth] - depth) <= depth / 4, 8, 1);
            beam += trust * as_far * ((ivec2(pixels[address + word_seen]) >> ivec2(16, 24)) & 255);
        }
    }
    int samples = max(weights * pass.whole_samples, 1);
    return Smoothed(one - share_of(occlusion, samples << openness_bits), share_seen(lamps), share_seen(beam),
                    bounce / samples << (16 - light_bits));
}

int samples_at(int address) {
    return max(pixels[address + word_tally] & ((1 << tally_sample_bits) - 1), 1);
}

ivec3 light_of(ivec2 pixel) {
    // What blocks the sky also reflects some light, and warmer light at that; the same goes for what blocks a lamp.
    const ivec3 enclosed = ivec3(MILLI(340), MILLI(270), MILLI(200));
    const int lamp_fill = MILLI(140);
    int address = pixel_address(pixel);
    Smoothed found = smoothed(pixel);
    ivec3 light =
        sum_at(address + word_direct) + mul(sum_at(address + word_ambient), lerp(enclosed, ivec3(one), found.openness));
    if (has_lamps) light += mul(sum_at(address + word_lamps), lerp(lamp_fill, one, found.lamps));
    if (has_bounce) light += mul(sum_at(address + word_albedo), found.bounce);
    if (has_weather) light += mul(frame.sunlight, mul(pixels[address + word_beam], found.beam));
    return light / samples_at(address);
}

ivec3 behind_particles(ivec3 light, int address) {
    int hidden = min(pixels[address + word_veil + 3], 1 << 14 + light_bits) << (16 - light_bits);
    return mul(light, one - min(hidden, one)) + mul(sum_at(address + word_veil), share_of(one, max(hidden, one)));
}

int alpha_at(int address) {
    int hidden = min(pixels[address + word_veil + 3], 1 << light_bits) << (16 - light_bits);
    return one - mul(pixels[address + word_clear] / samples_at(address), one - hidden);
}

void main() {
    ivec2 own = invocation_pixel();
    if (any(greaterThanEqual(own, ivec2(frame.width, pass.kept_rows)))) return;
    ivec2 pixel = own + ivec2(0, pass.first_kept);
    int address = pixel_address(pixel);
    atomicAdd(work[work_rays], pixels[address + word_tally] >> tally_sample_bits);

    ivec3 light = light_of(pixel);
    if (has_overlay) light = under_overlay(light, pixel);
    if (has_particles) light = behind_particles(light, address);
    if (has_style) light = styled(light, pixel);
    int place = own.y * frame.width + own.x;
    if (is_linear) {
        ivec4 result = ivec4(min(light, frame.light_limit - 1) << (16 - light_bits), alpha_at(address));
        for (int part = 0; part < linear_words; ++part) results[linear_words * place + part] = result[part];
    } else {
        results[place] = has_glow ? packed(light) : toned(light);
    }
    light = min(light, tone_entries - 1);
    if (has_glow) {
        int peak = max(largest_of(light), 1);
        ivec3 bright = mul(light, share_of(peak - (frame.glow_threshold >> (16 - light_bits)), peak));
        int cell = glow_address(in_frame(pixel) / frame.glow_cell, 0);
        if (largest_of(bright) > 0) {
            for (int part = 0; part < 3; ++part) atomicAdd(glow[cell + part], bright[part]);
        }
    }
}
