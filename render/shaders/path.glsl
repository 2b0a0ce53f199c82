// A camera ray's way through air and water to the surface or sky where it ends, and its reflection off the water.

const int most_water_crossings = 5;

// Light in water at rest reflects 2 % head on. A little more keeps the sky visible in a pond seen from above.
int fresnel(int cosine) {
    const int head_on = MILLI(35);
    int away = one - saturate(cosine);
    return lerp(head_on, one, mul(square(square(away)), (one + away) / 2));
}

// Dims a submerged path over `distance` by the Beer-Lambert law, and adds the daylight that the water scatters into it.
void absorb(inout Path path, int distance, inout Sample result) {
    distance = min(distance, 1000 * one);
    ivec3 surviving = exp_negative(mul(frame.absorption, distance));
    // Most of what is scattered comes from the first stretch of a long way.
    int depth = path.water_level - point_at(path.ray, min(distance / 2, 6 * one)).z;
    ivec3 daylight = mul(frame.skylight + mul(frame.sunlight, max(sun_direction().z, 0)), daylight_at(depth));
    ivec3 scattered = mul(mul(frame.scattering, daylight), one - surviving.y);
    result.direct += mul(path.weight, scattered);
    path.weight = mul(path.weight, surviving);
}

// Steep water is white with foam.
void add_foam(inout Path path, ivec2 slope, ivec3 point, inout Sample result) {
    // The pattern does not change with height, so on a falling sheet it makes streaks.
    int streaks = smooth_noise(point.xy + point.xy / 4, 3);
    int steepness = abs(slope.x) + abs(slope.y) + streaks / 8;
    int foam = mul(ease(saturate(steepness - MILLI(450))), MILLI(300) + mul(streaks, MILLI(260)));
    result.direct += mul(path.weight, mul(frame.skylight + mul(frame.sunlight, max(sun_direction().z, 0) / 2), foam));
    path.weight = mul(path.weight, one - foam);
}

// Takes the path through a crossing. The first reflection off the top of the water becomes `mirror`; later ones show
// only the sky. Faces do not bend rays, so that the world's edge reads as a cut through the water.
void pass_surface(inout Path path, Crossing crossing, inout Path mirror, inout Sample result) {
    const int air_to_water = MILLI(750);
    const int water_to_air = MILLI(1333);
    bool on_patch = crossing.face == ivec3(0);
    ivec3 incoming = path.ray.direction >> fine_shift;
    ivec3 normal = crossing.face * one;
    if (on_patch) {
        ivec2 slope = slope_at(crossing);
        add_foam(path, slope, crossing.point, result);
        normal = direction_of(ivec3(-slope - ripples(crossing.point.xy), one)) >> fine_shift;
        normal *= pick(path.submerged, -1, 1);
    }
    int cosine = max(-dot16(incoming, normal), one / 64);
    int ratio = pick(on_patch, pick(path.submerged, water_to_air, air_to_water), one);
    int bent_square = one - mul(square(ratio), one - square(cosine));
    int bent_cosine = root16(bent_square);
    bool trapped = bent_square <= 0;
    ivec3 reflected = incoming + mul(normal, 2 * cosine);
    reflected.z = pick(on_patch, abs(reflected.z) * pick(path.submerged, -1, 1), reflected.z);

    int reflectance = pick(path.submerged, 0, fresnel(cosine) >> int(!on_patch));
    ivec3 glint = mul(path.weight, reflectance);
    if (all(bvec3(on_patch, !path.submerged, mirror.travelled < 0))) {
        mirror = Path(Ray(crossing.point, reflected << fine_shift), glint, path.travelled, false, 0);
    } else {
        result.direct += mul(glint, sky_glow(reflected));
    }

    path.weight -= glint;
    path.ray.origin = crossing.point;
    ivec3 bent = mul(incoming, ratio) + mul(normal, mul(ratio, cosine) - bent_cosine);
    path.ray.direction = pick(on_patch, direction_of(pick(trapped, reflected, bent)), path.ray.direction);
    path.submerged = path.submerged == trapped;
    path.water_level = crossing.point.z + max(depth_at(crossing.point, crossing.cell), 0);
}

// Follows a path to its end. A reflection passes through any water that it meets.
Hit follow(inout Path path, bool is_reflection, inout Path mirror, inout Sample result) {
    Hit hit;
    bool crossed;
    int crossings = pick(is_reflection, most_water_crossings, 0);
    do {
        ivec3 pace = pace_of(path.ray);
        hit = meet_solids(path.ray, pace, never, false);
        meet_floor(path.ray, pace, hit);
        Crossing crossing;
        int limit = pick(crossings++ < most_water_crossings, hit.time, 0);
        crossed = cross_water(path.ray, pace, path.submerged, limit, crossing);
        int distance = pick(crossed, crossing.time, hit.time);
        path.travelled += min(distance, never - path.travelled);
        absorb(path, pick(path.submerged, distance, 0), result);
        if (crossed) pass_surface(path, crossing, mirror, result);
    } while (crossed);
    return hit;
}

Sample trace_sample(Ray ray, ivec2 pixel, bool measure_openness) {
    Sample result = Sample(ivec3(0), ivec3(0), one, 0);
    ray = unburied(ray);
    int depth = depth_at(ray.origin, ray.origin >> 16);
    Path path = Path(ray, ivec3(frame.exposure), 0, depth >= 0, ray.origin.z + depth);
    Path mirror = Path(ray, ivec3(0), -1, false, 0);
    for (int turn = 0; both(turn < 2, path.travelled >= 0); ++turn) {
        Hit hit = follow(path, turn == 1, mirror, result);
        if (hit.what == hit_nothing) {
            result.direct += mul(path.weight, sky_light(path.ray.direction >> fine_shift));
        } else {
            add_surface(path, hit, pixel, all(bvec3(measure_openness, turn == 0, !path.submerged)), result);
        }
        path = mirror;
    }
    return result;
}
