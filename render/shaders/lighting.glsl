// The light that leaves a solid surface.

// What one sample adds to its pixel. Occlusion is noisy, so resolve.comp smooths it over neighbouring pixels before it
// dims the ambient part.
struct Sample {
    ivec3 direct;
    ivec3 ambient;
    int openness;
    int plane;  // Names the surface whose openness was measured; 0 for none.
};

// The light that has come along a path, and what is left of it on arrival.
struct Path {
    Ray ray;
    ivec3 weight;
    int travelled;  // Negative for a path that does not exist.
    bool submerged;
    int water_level;  // While submerged.
};

// The normal's signs, under the surface's distance from the origin in half voxels. It wraps, which does no harm.
int plane_of(Surface surface) {
    ivec3 signs = ivec3(greaterThan(surface.normal, ivec3(one / 2))) + 2 * ivec3(lessThan(surface.normal, ivec3(-one / 2)));
    return (dot16(surface.normal, surface.position >> 1) >> 14 & 0x7ff) << 6 | signs.z << 4 | signs.y << 2 | signs.x;
}

// Sixteen pixels in a square share out a spiral on the sphere, which turns from pass to pass. A point of the sphere
// added to the normal gives directions weighted by their cosine.
ivec3 occlusion_direction(ivec3 normal, ivec2 pixel) {
    const int golden = 40503;
    ivec2 mixed = ivec2(pixel.x ^ pixel.y, pixel.y);
    int index = (mixed.x & 1) << 3 | (mixed.y & 1) << 2 | (mixed.x & 2) | (mixed.y & 2) >> 1;
    int z = one - ((index << 16 | ((one / 2 + pass.sample_index * 49472) & (one - 1))) >> 3);
    int turns = index * golden + pass.sample_index * 37345;
    int radius = root16(one - square(z));
    return direction_of(normal + normal / 32 + ivec3(mul(radius, cosine(turns)), mul(radius, sine(turns)), z));
}

// How far the ray gets, as a share of the reach, eased so that near things shade most.
int openness_of(Hit hit) {
    int share = share_of(hit.time, frame.occlusion_reach);
    return pick(hit.what == hit_nothing, one, square(share));
}

// Casts the shadow ray and the occlusion ray as needed. They share a loop so that the traversal is compiled once.
void look_around(Surface surface, ivec2 pixel, bool faces_sun, bool measure_openness, out bool sunlit, out int openness) {
    ivec3 around = occlusion_direction(surface.normal, pixel);
    sunlit = false;
    openness = one;
    for (int turn = int(!faces_sun); turn <= int(measure_openness); ++turn) {
        Ray ray = Ray(surface.position, pick(turn == 0, frame.to_sun + pass.sun_offset, around));
        ivec3 pace = pace_of(ray);
        Hit hit = meet_solids(ray, pace, pick(turn == 0, never, frame.occlusion_reach), turn == 0);
        if (turn == 0) {
            sunlit = hit.what == hit_nothing;
        } else {
            openness = openness_of(hit);
        }
    }
}

// What is left of daylight at a depth. It is taken to come straight down, as refraction steepens it.
ivec3 daylight_at(int depth) { return exp_negative(mul(frame.absorption, max(depth, 0))); }

// How much of the floor's colour is left at a point: the backdrop melts into the horizon with distance from the world.
int backdrop_presence(ivec3 point) {
    const int most_fades = 16;
    ivec2 half_size = frame.terrain.size.xy << 15;
    ivec2 outside = max(abs(point.xy - half_size) - half_size, 0) / most_fades;
    ivec2 shares = ivec2(share_of(outside.x, frame.backdrop_fade), share_of(outside.y, frame.backdrop_fade)) >> 2;
    int distance = root(shares.x * shares.x + shares.y * shares.y) << 2;
    return exp_negative(most_fades * distance);
}

// Adds the light that comes along `path` from the surface where it ends.
void add_surface(Path path, Hit hit, ivec2 pixel, bool measure_openness, inout Sample result) {
    Surface surface = surface_of(hit);
    bool is_backdrop = both(hit.what == hit_floor, !is_inside(frame.terrain, hit.cell + hit.face));
    uint paint = uint(frame.bedrock);
    if (hit.what != hit_floor) paint = contents[record_address(surface.volume, hit.cell, paint_words)];
    int footprint = 4 * share_of(mul(path.travelled, frame.pixel_angle), 4 * surface.voxel_size);
    ivec3 albedo = pick(is_backdrop, frame.backdrop, mul(albedo_of(paint, hit.cell, footprint), surface.tint));

    int facing = pick(sun_direction().z > 0, dot16(surface.normal, sun_direction()), 0);
    bool sunlit;
    int openness;
    look_around(surface, pixel, facing > 0, measure_openness, sunlit, openness);
    result.openness = min(result.openness, openness);
    result.plane |= pick(measure_openness, plane_of(surface), 0);

    int presence = pick(is_backdrop, backdrop_presence(hit.point), one);
    ivec3 seen = mul(mul(path.weight, albedo), presence);
    ivec3 lit = mul(seen, daylight_at(pick(path.submerged, path.water_level - surface.position.z, 0)));
    int corner = corner_light(surface.volume, hit);
    result.ambient += mul(lit, mul(ambient_light(surface.normal), corner));
    result.direct += mul(lit, mul(frame.sunlight, pick(sunlit, mul(facing, (one + 3 * corner) / 4), 0)));
    result.direct += mul(seen, pick(is_backdrop, 0, finish_of(paint).glow));
    result.direct += mul(path.weight, mul(sky_glow(path.ray.direction >> fine_shift), one - presence));
}
