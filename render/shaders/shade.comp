#version 450
// Adds the light that comes from the surface where a path ends.

#include "tracing.glsl"
#include "sky.glsl"
#include "paint.glsl"
#include "lighting.glsl"

// What a point of a surface is like.
struct Skin {
    ivec3 albedo;
    ivec3 glow;
    int sheen;
    int translucency;
    int presence;  // The backdrop melts into the horizon with distance from the world.
};

int backdrop_presence(ivec3 point) {
    const int most_fades = 16;
    ivec2 half_size = frame.terrain.size.xy << 15;
    ivec2 outside = max(abs(point.xy - half_size) - half_size, 0) / most_fades;
    ivec2 shares = ivec2(share_of(outside.x, frame.backdrop_fade), share_of(outside.y, frame.backdrop_fade)) >> 2;
    int distance = root(shares.x * shares.x + shares.y * shares.y) << 2;
    return exp_negative(most_fades * distance);
}

// The sandbox style's floor, which has a line every eight voxels.
int grid_at(ivec3 point, int footprint) {
    const int half_width = one / 80;
    return max(lines_at(point.x >> 3, half_width, footprint >> 3), lines_at(point.y >> 3, half_width, footprint >> 3));
}

// What stands on a column's sheltering voxel is as wet as that; what is under it is dry.
int wetness_at(ivec3 position) {
    ivec2 cover = cover_at(position.xy >> 16);
    return pick((position.z >> 16) + 1 >= cover.x, mul(cover.y, frame.wetness), 0);
}

Skin skin_of(PathRecord path, Hit hit, Surface surface) {
    uint paint = paint_at(surface, hit);
    FinishRow finish = finish_of(paint);
    int footprint = 4 * share_of(mul(path.travelled, frame.pixel_angle), 4 * surface.voxel_size);
    ivec3 albedo = mul(albedo_of(paint, finish, hit.cell, footprint), surface.tint);
    if (has_style) albedo = mul(albedo, pick(finish.pattern < 0, one, pattern_at(finish.pattern, hit, footprint)));
    Skin skin = Skin(albedo, mul(albedo, finish.glow), finish.sheen, finish.translucency, one);
    if (has_weather) {
        int wet = pick(path.depth < 0, wetness_at(surface.position - surface.normal / 8), 0);
        skin.albedo = mul(skin.albedo, one - wet * 7 / 16);
        skin.sheen = max(skin.sheen, wet * 3 / 4);
    }
    if (both(hit.what == hit_floor, either(has_style, !is_inside(frame.terrain, hit.cell + hit.face)))) {
        skin = Skin(frame.backdrop, ivec3(0), 0, 0, backdrop_presence(hit.point));
        if (has_style) {
            // Seen at a slant, a pixel covers more of the floor.
            int stretch = 16 * share_of(one / 16, max(-path.arrival.z, one / 16));
            skin.glow = mul(frame.grid, grid_at(hit.point, mul(footprint, stretch)));
        }
        if (has_weather) {
            int fields = smooth_noise(hit.point.xy >> 7, 60) / 2 + smooth_noise(hit.point.xy >> 4, 61) / 5;
            int tufts = mul(signed_noise(hit.cell), saturate(one - footprint) / 8);
            skin.albedo = mul(skin.albedo, one + mul(ivec3(fields, fields / 2, 0) + tufts, frame.hills));
        }
    }
    return skin;
}

// The sun's light that leaves towards the eye: scattered by the surface, let through it, and mirrored by its sheen.
ivec3 sunlit_colour(Skin skin, int facing, ivec3 arrival, ivec3 mirrored) {
    int behind = square(square(max(dot16(arrival, sun_direction()), 0)));
    int through = mul(skin.translucency, max(-facing, 0) / 2 + 2 * behind + one / 8);
    // Light that has been through a leaf is yellower than what bounces off it.
    ivec3 shine = mul(ivec3(MILLI(1250), MILLI(1150), MILLI(450)), through);
    int highlight = mul(exp_negative((one - dot16(mirrored, sun_direction())) * 24), skin.sheen / 2);
    return mul(skin.albedo, max(facing, 0) + shine) + pick(facing > 0, highlight, 0);
}

void main() {
    int slot = invocation_path();
    if (slot < 0) return;
    PathRecord path = paths[slot];
    if (path.what == hit_nothing) return;
    Hit hit = end_of(path);
    Surface surface = surface_of(hit);
    Skin skin = skin_of(path, hit, surface);
    ivec2 pixel = in_frame(as_pixel(path.pixel));
    int address = pixel_address(as_pixel(path.pixel));

    Lamplight lamps = Lamplight(ivec3(0), frame.to_sun, 0);
    if (has_lamps) lamps = lamplight_at(surface, skin.translucency / 3, pixel);
    int facing = dot16(surface.normal, sun_direction());
    bool faces_sun =
        all(bvec3(sun_direction().z > 0, largest_of(frame.sunlight) > 0, either(facing > 0, skin.translucency > 0)));
    bool measures = both(is_whole_pass(), path.depth < 0);
    bool tries_lamp = all(bvec4(has_lamps, is_whole_pass(), lamps.light.r > one / 64, frame.shadows != 0));
    int wanted = pick(both(faces_sun, frame.shadows != 0), ray_to_sun, 0) | pick(tries_lamp, ray_to_lamp, 0) |
                 pick(measures, ray_around, 0);
    Surroundings found = look_around(surface, pixel, lamps, wanted);
    bool sunlit = both(faces_sun, (wanted & ~found.clear & ray_to_sun) == 0);

    ivec3 weight = mul(path.weight, path.clarity);
    ivec3 seen = mul(weight, skin.presence);
    ivec3 lit = mul(seen, daylight_at(path.depth));
    int corner = corner_light(surface.volume, hit);
    int cosine = -dot16(path.arrival, surface.normal);
    ivec3 mirrored = reflected(path.arrival, surface.normal, cosine);
    ivec3 sunlight = mul(frame.sunlight, pick(sunlit, mul(through_cloud(surface.position), (one + 3 * corner) / 4), 0));
    ivec3 direct = mul(lit, mul(sunlight, sunlit_colour(skin, facing, path.arrival, mirrored))) + mul(seen, skin.glow);
    add_light(address + word_direct, direct + mul(weight, mul(far_land(path.arrival, one), one - skin.presence)));

    ivec3 scattering = mul(lit, mul(skin.albedo, corner));
    ivec3 ambient = mul(scattering, ambient_light(surface.normal) + mul(frame.skylight, skin.translucency / 2));
    ivec3 sheen = mul(sky_glow(mirrored), mul(mul(skin.sheen, corner), fresnel(cosine) + one / 128));
    add_light(address + word_ambient, ambient + mul(lit, sheen));
    if (has_lamps) {
        add_light(address + word_lamps, mul(scattering, lamps.light));
        pixels[address + word_seen] += pick(tries_lamp, seen_tried + int((found.clear & ray_to_lamp) != 0), 0);
    }
    if (has_bounce) {
        add_light(address + word_albedo, scattering);
        add_light(address + word_bounce, bounced_light(found));
    }
    if (measures) {
        int plane = pick(pass.sample_index == 0, plane_of(surface) << openness_sum_bits, 0);
        pixels[address + word_shade] += plane + ((one - openness_of(found.around)) >> (16 - openness_bits));
    }
    book_rays(address);
}
