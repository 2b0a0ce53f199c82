#version 450
// Takes a path through the surface of the water where its leg ends.

#include "common.glsl"
#include "walk.glsl"
#include "water.glsl"
#include "sky.glsl"
#include "path.glsl"
#include "optics.glsl"

// The slope of small waves, which the simulation's grid is too coarse to hold: sines, bent by noise.
ivec2 ripples(ivec2 at) {
    int bend = smooth_noise(at >> 4, 7);
    int phase = frame.ripple_phase;
    int a = sine(mul(at.x, MILLI(83)) + mul(at.y, MILLI(47)) + bend / 2 + 2 * phase);
    int b = sine(mul(at.x, MILLI(-61)) + mul(at.y, MILLI(149)) - bend + 3 * phase);
    int c = sine(mul(at.x, MILLI(223)) + mul(at.y, MILLI(-131)) + bend + 5 * phase);
    return ivec2(mul(a - b / 3 + c / 2, frame.ripple_slope), mul(a / 2 + b - c / 3, frame.ripple_slope));
}

// The slope of the ring that a raindrop leaves. Each square of eight voxels has one drop at a time.
ivec2 rain_ring(ivec2 at, int layer) {
    const int life_bits = 5;
    ivec2 plot = at >> 19;
    int clock = frame.tick + int(hash(ivec3(plot, layer)) & 255u);
    uint bits = hash(ivec3(plot, layer + 2 * (clock >> life_bits) + 2));
    int age = (clock & ((1 << life_bits) - 1)) << (16 - life_bits);
    ivec2 way = (at & (8 * one - 1)) - 4 * one - scattered(bits).xy;
    int radius = root(sum(ivec3((way >> 8) * (way >> 8), 0))) << 8;
    int off_crest = radius - mul(age, MILLI(2400));
    int wave = mul(sine(off_crest), mul(saturate(one - abs(off_crest) * 3 / 2), one - square(age)));
    wave = pick(int(hash(ivec3(bits)) >> 16) < frame.rain_rings, wave, 0);
    return mul(ivec3(way, 0), mul(wave, share_of(one / 4, max(radius, one / 4))) * 3 / 2).xy;
}

ivec2 rain_rings(ivec3 point) {
    bool open = cover_at(point.xy >> 16).x <= (point.z >> 16) + 1;
    return (rain_ring(point.xy, 0) + rain_ring(point.xy + ivec2(3 * one, 5 * one), 1)) * int(open);
}

// The slope of the patch at a point of its cell, smooth across cells.
ivec2 slope_at(ivec3 point, ivec3 cell) {
    int record = record_address(water, cell, patch_words) + 2;
    ivec2 a = halves(content_word(record));
    ivec2 b = halves(content_word(record + 1));
    ivec2 c = halves(content_word(record + 2));
    ivec2 d = halves(content_word(record + 3));
    ivec2 within = within_column(point, cell);
    return ivec2(bilinear(ivec4(a.x, b.x, c.x, d.x) << (16 - patch_slope_bits), within),
                 bilinear(ivec4(a.y, b.y, c.y, d.y) << (16 - patch_slope_bits), within));
}

// Steep water is white with foam.
int foam_at(ivec2 slope, ivec3 point) {
    // The pattern does not change with height, so on a falling sheet it makes streaks.
    int streaks = smooth_noise(point.xy + point.xy / 4, 3);
    int steepness = abs(slope.x) + abs(slope.y) + streaks / 8;
    return mul(ease(saturate(steepness - MILLI(450))), MILLI(300) + mul(streaks, MILLI(260)));
}

// The patch's upward normal, with its small waves. It also adds the light of foam and rings to a path that is on it.
ivec3 ruffled_normal(inout Path path, ivec3 point, bool on_patch) {
    ivec2 slope = slope_at(point, pick(on_patch, path.hit.cell, ivec3(0)));
    int foam = pick(on_patch, foam_at(slope, point), 0);
    path.gathered += mul(path.weight, mul(frame.skylight + mul(frame.sunlight, max(sun_direction().z, 0) / 2), foam));
    path.weight = mul(path.weight, one - foam);
    slope += ripples(point.xy);
    if (has_weather) {
        // A ring is too fine for its reflections to show from afar, so its flanks also catch the sky.
        ivec2 rings = rain_rings(point) * int(on_patch);
        slope += rings;
        path.gathered += mul(path.weight, mul(frame.skylight, max(rings.x + rings.y, 0) + abs(rings.y) / 2));
    }
    return direction_of(ivec3(-slope, one)) >> fine_shift;
}

// Faces do not bend rays, so that the world's edge reads as a cut through the water.
void main() {
    const int air_to_water = MILLI(750);
    const int water_to_air = MILLI(1333);
    Path path = path_of_item();
    absorb(path);
    bool submerged = has(path, leg_submerged);
    int side = pick(submerged, -1, 1);
    bool on_patch = path.hit.face == ivec3(0);
    ivec3 point = kept_in(point_at(path.ray, path.hit.time), path.hit.cell, 0);
    ivec3 incoming = path.ray.direction >> fine_shift;
    ivec3 normal = pick(on_patch, side * ruffled_normal(path, point, on_patch), path.hit.face * one);

    int cosine = max(-dot16(incoming, normal), one / 64);
    int ratio = pick(both(on_patch, frame.refraction != 0), pick(submerged, water_to_air, air_to_water), one);
    int bent_square = one - mul(square(ratio), one - square(cosine));
    int bent_cosine = root16(bent_square);
    bool trapped = bent_square <= 0;
    ivec3 bounced = reflected(incoming, normal, cosine);
    bounced.z = pick(on_patch, abs(bounced.z) * side, bounced.z);
    split_off(path, point, bounced, pick(submerged, 0, fresnel(cosine) >> int(!on_patch)), on_patch);

    put(plane_first_origin, path.ray.origin, path.hit.time, !has(path, leg_not_first));
    put(plane_first_direction, path.ray.direction, !has(path, leg_not_first));
    ivec3 bent = mul(incoming, ratio) + mul(normal, mul(ratio, cosine) - bent_cosine);
    path.ray = Ray(point, pick(on_patch, direction_of(pick(trapped, bounced, bent)), path.ray.direction));
    path.travelled = travelled_to_end(path);
    int level = point.z + max(depth_at(point, path.hit.cell), 0);
    path.state = (path.state & ~(leg_level | leg_submerged)) + leg_crossing | leg_not_first |
                 pick(submerged == trapped, leg_submerged, 0) | level & leg_level;
    send_on(path);
}
