#version 450
// Adds the light that a path gathered on its way and that of the surface where it ends, and queues the rays that find
// how much of that is blocked. A path that ends in the sky is queued for it.

#include "common.glsl"
#include "probe.glsl"
#include "sky.glsl"
#include "paint.glsl"
#include "path.glsl"
#include "optics.glsl"
#include "air.glsl"
#include "lamps.glsl"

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
    return pick((position.z >> 16) + 1 >= cover.x, dim(cover.y, frame.wetness), 0);
}

// The floor around the world, which in the sandbox style lies under it too.
Skin backdrop_skin(Hit hit, ivec3 point, ivec3 arrival, int footprint, ivec2 noise) {
    Skin skin = Skin(frame.backdrop, ivec3(0), 0, 0, backdrop_presence(point));
    if (has_style) {
        // Seen at a slant, a pixel covers more of the floor.
        int stretch = 16 * share_of(one / 16, max(-arrival.z, one / 16));
        skin.glow = mul(frame.grid, grid_at(point, mul(footprint, stretch)));
    }
    if (has_weather) {
        int fields = (noise.x << 7) + noise.y * 51 >> 8;
        int tufts = dim(signed_noise(hit.cell), saturate(one - footprint) / 8);
        skin.albedo = dim(skin.albedo, one + dim(ivec3(fields, fields / 2, 0) + tufts, frame.hills));
    }
    return skin;
}

Skin skin_of(Path path, Surface surface, bool submerged) {
    Hit hit = path.hit;
    bool outside = has_style ? hit.what == hit_floor : is_backdrop(hit);
    ivec2 noise = patch_noise(hit.cell, surface.point, outside);
    FinishRow finish = finish_of(surface.paint);
    int footprint = 4 * share_of(mul(travelled_to_end(path), frame.pixel_angle), 4 * surface.voxel_size);
    ivec3 albedo = dim(albedo_of(surface.paint, finish, hit.cell, footprint, noise), surface.tint);
    if (has_style) {
        albedo = dim(albedo, pick(finish.pattern < 0, one, pattern_at(finish.pattern, hit, surface.point, footprint)));
    }
    Skin skin = Skin(albedo, mul(albedo, finish.glow), finish.sheen, finish.translucency, one);
    if (has_weather) {
        int wet = pick(submerged, 0, wetness_at(surface.position - (surface.normal >> 3)));
        skin.albedo = dim(skin.albedo, one - (wet * 7 >> 4));
        skin.sheen = max(skin.sheen, wet * 3 >> 2);
    }
    Skin other = backdrop_skin(hit, surface.point, path.ray.direction >> fine_shift, footprint, noise);
    return Skin(pick(outside, other.albedo, skin.albedo), pick(outside, other.glow, skin.glow),
                pick(outside, 0, skin.sheen), pick(outside, 0, skin.translucency), pick(outside, other.presence, one));
}

// The sun's light that leaves towards the eye: scattered by the surface, let through it, and mirrored by its sheen.
ivec3 sunlit_colour(Skin skin, int facing, ivec3 arrival, ivec3 mirrored) {
    int behind = rough_square(rough_square(max(cosine_of(arrival, sun_direction()), 0)));
    int through = dim(skin.translucency, max(-facing, 0) / 2 + 2 * behind + one / 8);
    // Light that has been through a leaf is yellower than what bounces off it.
    ivec3 shine = dim(ivec3(MILLI(1250), MILLI(1150), MILLI(450)), through);
    int highlight = dim(exp_negative((one - cosine_of(mirrored, sun_direction())) * 24), skin.sheen / 2);
    return mul(skin.albedo, max(facing, 0) + shine) + pick(facing > 0, highlight, 0);
}

// The normal's signs, under the surface's distance from the origin in half voxels. It wraps, which does no harm.
int plane_of(Surface surface) {
    ivec3 signs =
        ivec3(greaterThan(surface.normal, ivec3(one / 2))) + 2 * ivec3(lessThan(surface.normal, ivec3(-one / 2)));
    return (dot16(surface.normal, surface.position >> 1) >> 14 & 0x7ff) << 6 | signs.z << 4 | signs.y << 2 | signs.x;
}

// The queues of the pass.
const int queue_sky = 0;
const int queue_sun = 1;
const int queue_around = 2;
const int queue_lamps = 3;
const int queue_beams = 4;

struct Shading {
    ivec3 direct;
    ivec3 ambient;
    int queues;
};

// `weight` is the share of the surface's light that reaches the eye.
Shading shade_surface(Path path, ivec3 weight, bool is_there) {
    bool submerged = has(path, leg_submerged);
    ivec3 arrival = path.ray.direction >> fine_shift;
    Surface surface = surface_of(path.ray, path.hit);
    Skin skin = skin_of(path, surface, submerged);
    ivec3 seen = dim(pick(is_there, weight, ivec3(0)), skin.presence);
    ivec3 lit = dim(seen, daylight_at(pick(submerged, water_level(path) - surface.position.z, 0)));

    int facing = cosine_of(surface.normal, sun_direction());
    bool faces_sun = all(bvec4(is_there, sun_direction().z > 0, largest_of(frame.sunlight) > 0,
                               either(facing > 0, skin.translucency > 0)));
    int corner = corner_light(surface, path.hit);
    int cosine = -cosine_of(arrival, surface.normal);
    ivec3 mirrored = reflected(arrival, surface.normal, cosine);
    int through = pick(faces_sun, dim(through_cloud(surface.position), one + 3 * corner >> 2), 0);
    ivec3 sunlit = mul(dim(dim(frame.sunlight, through), lit), sunlit_colour(skin, facing, arrival, mirrored));
    bool shadowed = both(frame.shadows != 0, largest_of(sunlit) >= 1 << 16 - light_bits);
    ivec3 direct = mul(seen, skin.glow) +
                   dim(far_land(path.first.direction >> fine_shift, one), pick(is_there, weight - seen, ivec3(0))) +
                   pick(shadowed, ivec3(0), sunlit);

    ivec3 scattering = dim(dim(skin.albedo, corner), lit);
    ivec3 ambient = mul(ambient_light(surface.normal) + dim(frame.skylight, skin.translucency >> 1), scattering);
    ambient += dim(dim(sky_glow(mirrored), dim(dim(skin.sheen, corner), fresnel(cosine) + one / 128)), lit);
    add_light(plane_albedo, pick(frame.bounces != 0, scattering, ivec3(0)));

    // Faint lamplight is not worth a ray, and counts as ambient.
    int lamp;
    ivec3 lamplight = lamplight_at(surface, skin.translucency * 85 >> 8, lamp);
    bool is_lamplit = all(bvec3(is_there, lamplight.r > one / 64, frame.shadows != 0));
    lamplight = mul(lamplight, scattering);
    add_light(own_plane(plane_lamps), pick(is_lamplit, lamplight, ivec3(0)));
    ambient += pick(is_lamplit, ivec3(0), lamplight);

    bool measures = all(bvec3(is_there, is_whole_pass(), !submerged));
    bool tries_lamp = both(is_lamplit, is_whole_pass());
    int rays = queue_bit(ray_to_sun, shadowed) | queue_bit(ray_around, measures) | queue_bit(ray_to_lamp, tries_lamp);
    int plane = pick(pass.sample_index == 0, plane_of(surface) << openness_sum_bits, 0);
    put(plane_near_origin, surface.position, rays != 0);
    put_words(plane_surface, 0,
              ivec4(rays | lamp << lamp_shift | plane, packed_wide(pick(is_there, sunlit, weight)),
                    packed_normal(surface.normal), 0),
              pick(measures, 3, 2));
    return Shading(
        direct, ambient,
        queue_bit(queue_sun, shadowed) | queue_bit(queue_around, measures) | queue_bit(queue_lamps, tries_lamp));
}

void main() {
    Path path = path_of_item();
    absorb(path);
    bool clear = is_clear(path);
    int air = pick(clear, never, path.air);
    // A reflection is as clear as its share, in which is all that dimmed the path before it.
    int mirror_share = get_if(plane_mirror_direction, either(pass.mirrored != 0, has(path, leg_mirrored))).w;
    int clarity = pick(pass.mirrored != 0, mirror_share, one);
    ivec4 veil = flames_and_mists(path);
    ivec3 light = dim(veil.rgb, clarity);
    clarity = dim(clarity, one - veil.w);
    int beam = 0;
    bool tries_beam = false;
    if (has_weather) {
        int haze = dim(pick(air < never, one - exp_negative(mul_shift(air, frame.haze, 24)), 0), clarity);
        light += dim(far_land(path.first.direction >> fine_shift, min((air >> 16) * (one / 2979), one)), haze);
        beam = begin_beam(path, clarity, tries_beam);
        clarity -= haze;
    }
    put_word(plane_mirror_direction, 3, dim(mirror_share, clarity), has(path, leg_mirrored));
    put_word(plane_seen, part_depth, pick(clear, never, path.first_length),
             both(pass.sample_index == 0, pass.mirrored == 0));

    ivec3 weight = dim(path.weight, clarity);
    bool in_sky = path.hit.what == hit_nothing;
    Shading shading = shade_surface(path, weight, both(!in_sky, !clear));
    add_sums(own_plane(plane_direct), light + dim(path.gathered, clarity) + shading.direct, beam);
    add_sums(own_plane(plane_ambient), shading.ambient, pick(clear, weight.g, 0));
    join_queues(shading.queues | queue_bit(queue_sky, both(in_sky, !clear)) | queue_bit(queue_beams, tries_beam));
}
