#version 450
// Turns each pixel's sums into its colour: sRGB, or packed light if the glow is still to be added, or light and alpha.

#include "common.glsl"
#include "glow.glsl"
#include "style.glsl"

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
    ivec4 own = row_at(plane_seen, slot_of(pixel));
    int plane = int(uint(own[part_shade]) >> openness_sum_bits);
    int depth = own[part_depth];
    ivec2 trusts = ivec2(1 + pass.whole_samples / 8, frame.denoise);
    int occlusion = 0;
    int weights = 0;
    ivec2 lamps = ivec2(0);
    ivec2 beam = ivec2(0);
    ivec3 bounce = ivec3(0);
    int index = 0;
    [[dont_unroll]] do {
        ivec2 offset = ivec2(index & 3, index >> 2) - 2;
        int slot = slot_of(pixel + offset);
        ivec4 seen = row_at(plane_seen, slot);
        uint shade = uint(seen[part_shade]);
        int trust = pick(offset == ivec2(0), trusts.x, trusts.y);
        int weight = trust * likeness(plane, int(shade >> openness_sum_bits));
        occlusion += weight * int(shade & ((1u << openness_sum_bits) - 1u));
        weights += weight;
        if (has_bounce) bounce += weight * row_at(plane_bounce, slot).rgb;
        lamps += (weight + trust) * ((ivec2(seen[part_seen]) >> ivec2(0, 8)) & 255);
        int as_far = pick(abs(seen[part_depth] - depth) <= depth >> 2, 3, 0);
        beam += (trust << as_far) * ((ivec2(seen[part_seen]) >> ivec2(16, 24)) & 255);
    }
    while (++index < 16)
        ;
    int samples = max(weights * pass.whole_samples, 1);
    return Smoothed(one - share_of(occlusion, samples << openness_bits), share_seen(lamps), share_seen(beam),
                    bounce / samples << (16 - light_bits));
}

// The first three planes, summed over a pixel's samples.
struct Sums {
    ivec4 direct;
    ivec4 ambient;
    ivec4 lamps;
};

Sums sums_at(int first_plane, int slot) {
    return Sums(row_at(first_plane + plane_direct, slot), row_at(first_plane + plane_ambient, slot),
                row_at(first_plane + plane_lamps, slot));
}

// A corner's sample serves the four pixels around it. Where none was taken, the picture is even and the centre stands
// in.
Sums with_corners(ivec2 pixel) {
    const int corner_weight = 8;  // Of 64.
    Sums centre = sums_at(0, slot_of(pixel));
    Sums more = Sums(ivec4(0), ivec4(0), ivec4(0));
    int corners = pick(pass.contrast != 0, 4, 0);
    int corner = 0;
    do {
        ivec2 owner = pixel + ivec2(corner & 1, corner >> 1);
        Sums found = sums_at(corner_planes, slot_of(owner));
        bvec4 taken = bvec4(both(found.lamps.w != 0, is_in_band(owner)));
        more.direct += mix(ivec4(0), found.direct - centre.direct, taken);
        more.ambient += mix(ivec4(0), found.ambient - centre.ambient, taken);
        more.lamps += mix(ivec4(0), found.lamps - centre.lamps, taken);
    } while (++corner < corners);
    return Sums(centre.direct + (more.direct * corner_weight >> 6),
                centre.ambient + (more.ambient * corner_weight >> 6), centre.lamps + (more.lamps * corner_weight >> 6));
}

ivec3 light_of(ivec2 pixel, Sums sums) {
    // What blocks the sky also reflects some light, and warmer light at that; the same goes for what blocks a lamp.
    const ivec3 enclosed = ivec3(MILLI(340), MILLI(270), MILLI(200));
    const int lamp_fill = MILLI(140);
    Smoothed found = smoothed(pixel);
    ivec3 light = sums.direct.rgb + mul(sums.ambient.rgb, fade(enclosed, ivec3(one), found.openness));
    light += mul(sums.lamps.rgb, fade(lamp_fill, one, found.lamps));
    if (has_bounce) light += mul(row_at(plane_albedo, slot_of(pixel)).rgb, found.bounce);
    return light + mul(frame.sunlight, mul(sums.direct.w, found.beam));
}

void add_to_glow(ivec3 light, ivec2 pixel, bool wanted) {
    light = min(light, tone_entries - 1);
    int peak = max(largest_of(light), 1);
    ivec3 bright = mul(light, share_of(peak - (frame.glow_threshold >> (16 - light_bits)), peak));
    int cell = glow_address(in_frame(pixel) / max(frame.glow_cell, 1), 0);
    int parts = pick(all(bvec3(wanted, frame.glow > 0, largest_of(bright) > 0)), 3, 0);
    [[dont_unroll]] for (int part = 0; part < parts; ++part) {
        atomicAdd(scratch[cell + part], bright.x);
        bright = bright.yzx;
    }
}

void main() {
    ivec2 own = invocation_cell();
    bool is_real = all(lessThan(own, ivec2(frame.width, pass.kept_rows)));
    ivec2 pixel = own + ivec2(0, pass.first_kept);
    int slot = slot_of(pixel);
    Sums sums = with_corners(pixel);
    int per_sample = ((1 << 30) + pass.whole_samples - 1) / pass.whole_samples;

    ivec3 light = mul_shift(light_of(pixel, sums), ivec3(per_sample), 30);
    if (has_overlay) light = under_overlay(light, pixel);
    ivec4 veil = row_at(plane_veil, slot);
    int hidden = min(veil.w, 1 << 14 + light_bits) << (16 - light_bits);
    light = mul(light, one - min(hidden, one)) + mul(veil.rgb, share_of(one, max(hidden, one)));
    if (has_style) light = styled(light, pixel);

    int place = own.y * frame.width + own.x;
    if (is_linear) {
        int alpha = one - mul(mul_shift(sums.ambient.w, per_sample, 30), one - min(hidden, one));
        store_words(scratch_map.results + linear_words * place,
                    ivec4(min(light, brightest_sample) << (16 - light_bits), alpha), pick(is_real, linear_words, 0));
    } else {
        store_words(scratch_map.results + place, ivec4(pick(frame.glow > 0, packed(light), toned(light))),
                    int(is_real));
    }
    add_to_glow(light, pixel, is_real);
}
