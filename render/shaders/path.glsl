// A ray's way through air, glass and water to the surface or sky where it ends.

const int most_water_crossings = 5;

struct Path {
    Ray ray;
    ivec3 weight;
    ivec3 gathered;
    int travelled;
    bool submerged;
    int water_level;  // While submerged.
    Ray mirror;       // Its first reflection,
    int mirror_share; // if this is not zero.
};

// Reflects a share of the path's light. The first reflection that `deserves_ray` is followed; others show only the sky.
void split_off(inout Path path, ivec3 point, ivec3 direction, int reflectance, bool deserves_ray) {
    ivec3 glint = mul(path.weight, mul(reflectance, frame.reflection));
    bool followed = all(bvec3(deserves_ray, path.mirror_share == 0, pass.mirrored == 0));
    path.mirror =
        Ray(pick(followed, point, path.mirror.origin), pick(followed, direction << fine_shift, path.mirror.direction));
    path.mirror_share = pick(followed, glint.g, path.mirror_share);
    path.gathered += mul(glint, sky_glow(direction)) * int(!followed);
    path.weight -= glint;
}

// Dims a submerged path over `distance` by the Beer-Lambert law, and adds the daylight that the water scatters into it.
void absorb(inout Path path, int distance) {
    distance = min(distance, 1000 * one);
    ivec3 surviving = exp_negative(mul(frame.absorption, distance));
    // Most of what is scattered comes from the first stretch of a long way.
    int depth = path.water_level - point_at(path.ray, min(distance / 2, 6 * one)).z;
    ivec3 daylight = mul(frame.skylight + mul(frame.sunlight, max(sun_direction().z, 0)), daylight_at(depth));
    ivec3 added = mul(mul(frame.scattering, daylight), one - surviving.y);
    path.gathered += mul(path.weight, added);
    path.weight = mul(path.weight, surviving);
}

// Steep water is white with foam.
void add_foam(inout Path path, ivec2 slope, ivec3 point) {
    // The pattern does not change with height, so on a falling sheet it makes streaks.
    int streaks = smooth_noise(point.xy + point.xy / 4, 3);
    int steepness = abs(slope.x) + abs(slope.y) + streaks / 8;
    int foam = mul(ease(saturate(steepness - MILLI(450))), MILLI(300) + mul(streaks, MILLI(260)));
    path.gathered += mul(path.weight, mul(frame.skylight + mul(frame.sunlight, max(sun_direction().z, 0) / 2), foam));
    path.weight = mul(path.weight, one - foam);
}

// Takes the path through a crossing. Faces do not bend rays, so that the world's edge reads as a cut through the water.
void pass_surface(inout Path path, Crossing crossing) {
    const int air_to_water = MILLI(750);
    const int water_to_air = MILLI(1333);
    bool on_patch = crossing.face == ivec3(0);
    ivec3 incoming = path.ray.direction >> fine_shift;
    ivec3 normal = crossing.face * one;
    if (on_patch) {
        ivec2 slope = slope_at(crossing);
        add_foam(path, slope, crossing.point);
        slope += ripples(crossing.point.xy);
        if (has_weather) {
            // A ring is too fine for its reflections to show from afar, so its flanks also catch the sky.
            ivec2 rings = rain_rings(crossing.point);
            slope += rings;
            path.gathered += mul(path.weight, mul(frame.skylight, max(rings.x + rings.y, 0) + abs(rings.y) / 2));
        }
        normal = direction_of(ivec3(-slope, one)) >> fine_shift;
        normal *= pick(path.submerged, -1, 1);
    }
    int cosine = max(-dot16(incoming, normal), one / 64);
    int ratio = pick(both(on_patch, frame.refraction != 0), pick(path.submerged, water_to_air, air_to_water), one);
    int bent_square = one - mul(square(ratio), one - square(cosine));
    int bent_cosine = root16(bent_square);
    bool trapped = bent_square <= 0;
    ivec3 bounced = reflected(incoming, normal, cosine);
    bounced.z = pick(on_patch, abs(bounced.z) * pick(path.submerged, -1, 1), bounced.z);
    split_off(path, crossing.point, bounced, pick(path.submerged, 0, fresnel(cosine) >> int(!on_patch)), on_patch);

    path.ray.origin = crossing.point;
    ivec3 bent = mul(incoming, ratio) + mul(normal, mul(ratio, cosine) - bent_cosine);
    path.ray.direction = pick(on_patch, direction_of(pick(trapped, bounced, bent)), path.ray.direction);
    path.submerged = path.submerged == trapped;
    path.water_level = crossing.point.z + max(depth_at(crossing.point, crossing.cell), 0);
}

// Tints the path by glass that it went through, which reflects from both its faces and does not bend it.
void pass_glass(inout Path path, Hit glass, ivec3 incoming) {
    Surface surface = surface_of(glass);
    ivec3 colour = mul(linear_colour(paint_at(surface, glass)), surface.tint);
    int cosine = -dot16(incoming, surface.normal);
    int once = fresnel(cosine);
    split_off(path, surface.position, reflected(incoming, surface.normal, cosine), lerp(once, one, once + one / 16),
              true);
    // A little dust keeps a pane visible against any background.
    const int dust = MILLI(130);
    ivec3 daylight = ambient_light(surface.normal) + mul(frame.sunlight, abs(dot16(surface.normal, sun_direction())));
    path.gathered += mul(mul(path.weight, dust), mul(colour, daylight));
    path.weight = mul(path.weight, mul(lerp(colour, ivec3(one), one / 3), one - dust));
}

// Follows a path to its end, and gives the length of its first leg. A reflection passes through any water that it
// meets.
Hit follow(inout Path path, out int first_leg) {
    ivec3 incoming = path.ray.direction >> fine_shift;
    Hit hit;
    Hit glass = no_hit(never);
    bool crossed;
    int crossings = pick(pass.mirrored != 0, most_water_crossings, 0);
    first_leg = -1;
    do {
        ivec3 pace = pace_of(path.ray);
        hit = meet_solids(path.ray, pace, never, false);
        meet_floor(path.ray, pace, hit);
        Crossing crossing = Crossing(never, ivec3(0), ivec3(0), ivec3(0));
        int limit = pick(crossings++ < most_water_crossings, hit.time, 0);
        crossed = false;
        if (has_water) crossed = cross_water(path.ray, pace, path.submerged, limit, crossing);
        int distance = pick(crossed, crossing.time, hit.time);
        if (has_glass) glass = pick(both(glass.what == hit_nothing, pane.time <= distance + one / 16), pane, glass);
        first_leg = pick(first_leg < 0, distance, first_leg);
        path.travelled += min(distance, never - path.travelled);
        if (has_water) {
            absorb(path, pick(path.submerged, distance, 0));
            if (crossed) pass_surface(path, crossing);
        }
    } while (crossed);
    if (has_glass) {
        if (both(glass.what != hit_nothing, frame.glass != 0)) pass_glass(path, glass, incoming);
    }
    return hit;
}
