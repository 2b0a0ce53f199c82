#version 450
// Adds the light of the sky where a path ends: sun, moon, stars, clouds and far hills.

#include "common.glsl"
#include "probe.glsl"
#include "sky.glsl"

ivec3 sun_disc(ivec3 direction) {
    const int sharpness = 1500;
    int off_sun = clamp(one - dot16(direction, sun_direction()), 0, one / 64);
    int disc = exp_negative(off_sun * sharpness);
    return mul(frame.sunlight, mul(pick(has_weather, square(square(disc)), disc), frame.sun_disc));
}

// `behind` is hidden by the disc.
ivec3 with_moon(ivec3 behind, ivec3 direction) {
    const int radii_per_radian = 36;
    const ivec3 colour = ivec3(MILLI(930), MILLI(960), one);
    ivec3 off = clamp((direction - sun_direction()) * radii_per_radian, -16 * one, 16 * one);
    int away = dot16(off, off);
    ivec2 place = 2 * ivec2(off.x - off.y, off.z + off.y / 2);
    int seas = ramp_up(smooth_noise(place, 40) + smooth_noise(3 * place, 41) / 3, -one / 4, 1);
    int disc = pick(frame.moon_disc > 0, one - ramp_up(away, MILLI(900), 5), 0);
    return lerp(behind + mul(colour, mul(frame.moon_disc, exp_negative(away / 16)) / 40),
                mul(colour, mul(frame.moon_disc, one - seas * 5 / 8)), disc);
}

// A lattice of cubes turns with the sky. Some hold a star, which shows if it is near the sphere.
ivec3 stars(ivec3 direction) {
    const int cells_per_radian = 56;
    int turns = frame.star_turns;
    ivec3 at = cells_per_radian * ivec3(mul(direction.x, cosine(turns)) + mul(direction.z, sine(turns)), direction.y,
                                        mul(direction.z, cosine(turns)) - mul(direction.x, sine(turns)));
    uint bits = hash(at >> 16);
    ivec3 off = (at & (one - 1)) - one / 2 - scattered(bits) / 4;
    ivec3 radial = (at / cells_per_radian);
    off -= mul(radial, dot16(off, radial));
    // A star is about a pixel wide at any size of frame.
    int radius = clamp(frame.pixel_angle * cells_per_radian * 7 / 8, one / 24, one / 4);
    int spot = one - share_of(dot16(off, off), square(radius));
    ivec3 own = scattered(hash(ivec3(bits)));
    int magnitude = square(square(square(square(square(abs(own.x)))))) + max(own.z - one / 2, 0) / 16;
    return mul(one + ivec3(own.y, 0, -own.y) / 4,
               mul(mul(square(spot), magnitude), mul(frame.stars, ramp_up(direction.z, 0, 3))));
}

ivec3 with_clouds(ivec3 behind, ivec3 direction) {
    ivec2 at = on_deck(frame.now.eye, direction);
    int fine = ramp_up(direction.z, 0, 4);
    int detail = cloud_octave(at, 3) / 7 +
                 mul(cloud_octave(at, 4) / 12 + cloud_octave(at, 5) / 16 + cloud_octave(at << 1, 5) / 32, fine);
    int broad = cloud_mass(at);
    int mass = broad + detail;
    // A cloud is bright where there is less of it towards the sun, and where it is thin.
    int towards_sun = cloud_mass(at + sun_direction().xy / 6 - direction.xy / 12);
    int lit = saturate(MILLI(850) + 2 * (broad - towards_sun) + detail - max(mass, 0) * 5 / 4);
    lit = lerp(lit, saturate(one / 2 + (broad - towards_sun) - (mass - MILLI(770)) * 3 / 4),
               ramp_up(frame.cloud_cover, MILLI(600), 3));
    int halo = exp_negative((one - dot16(direction, sun_direction())) * 6);
    ivec3 colour = frame.cloud_shade + mul(frame.cloud_light, mul(lit, one + 3 * halo / 2));
    colour = lerp(sky_glow(direction), colour, one - exp_negative(max(direction.z, 0) * 9));
    return lerp(behind, colour, pick(frame.cloud_cover > 0, ramp_up(mass, 0, 4), 0));
}

// Three ranges, the nearest of them wooded.
ivec3 with_hills(ivec3 behind, ivec3 direction) {
    ivec2 at = direction.xy;
    ivec3 heights = ivec3(smooth_noise(3 * at, 50) + smooth_noise(9 * at, 51) / 3 + smooth_noise(29 * at, 52) / 10,
                          smooth_noise(4 * at, 53) + smooth_noise(13 * at, 54) / 4,
                          smooth_noise(5 * at, 55) + smooth_noise(170 * at, 56) / 8);
    heights = ivec3(MILLI(52), MILLI(30), MILLI(13)) + mul(heights, ivec3(MILLI(34), MILLI(20), MILLI(10)));
    ivec3 inside = clamp((heights - direction.z) * 512, 0, one) * int(frame.hills > 0);
    int nearness = largest_of(mul(inside, ivec3(MILLI(400), MILLI(700), one)));
    return lerp(behind, far_land(direction, nearness), largest_of(inside));
}

ivec3 sky_light(ivec3 direction) {
    ivec3 light = sky_glow(direction) + sun_disc(direction) * int(direction.z > 0);
    if (has_weather)
        light = with_hills(with_clouds(with_moon(light + stars(direction), direction), direction), direction);
    return light;
}

void main() {
    ivec3 weight = unpacked_wide(get(plane_surface)[part_sunlit]);
    add_light(own_plane(plane_direct), mul(weight, sky_light(get(plane_leg_direction).xyz >> fine_shift)));
}
