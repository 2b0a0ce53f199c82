// The light that arrives at a surface, and the rays that find how much of it is blocked.

// The normal's signs, under the surface's distance from the origin in half voxels. It wraps, which does no harm.
int plane_of(Surface surface) {
    ivec3 signs =
        ivec3(greaterThan(surface.normal, ivec3(one / 2))) + 2 * ivec3(lessThan(surface.normal, ivec3(-one / 2)));
    return (dot16(surface.normal, surface.position >> 1) >> 14 & 0x7ff) << 6 | signs.z << 4 | signs.y << 2 | signs.x;
}

// Sixteen pixels in a square share out a spiral on the unit sphere, which turns from pass to pass.
ivec3 spiral_point(ivec2 pixel) {
    const int golden = 40503;
    int index = (turn_in_square(pixel) + 7 * pass.sequence) & 15;
    int z = one - ((index << 16 | ((one / 2 + pass.sequence * 49472) & (one - 1))) >> 3);
    return on_sphere(z, index * golden + pass.sequence * 37345);
}

// All the lamps' light on a surface if nothing were in the way, and a ray to one that is picked by its share of that.
struct Lamplight {
    ivec3 light;
    ivec3 direction;
    int reach;
};

// `wrap` is the share of light that counts from any side.
Lamplight lamplight_at(Surface surface, int wrap, ivec2 pixel) {
    int sums[most_lamps];
    ivec3 light = ivec3(0);
    for (int index = 0; index < frame.lamp_count; ++index) {
        LampRow lamp = frame.lamps[index];
        ivec3 way = clamp(mul(lamp.position - surface.position, lamp.inverse_radius), -64 * one, 64 * one);
        // In radii, and softened by one: a lamp is a ball of light.
        int soft_length = root(one + dot16(way, way)) << 8;
        int nearness = int(0xffffffffu / uint(soft_length));
        int facing = mul(dot16(way, surface.normal) + one / 2, nearness);
        light += mul(lamp.light, mul(mul(lerp(saturate(facing), one, wrap), nearness), nearness));
        sums[index] = light.r + light.g;
    }
    int wanted = mul(light.r + light.g, stratified(pixel));
    int chosen = 0;
    for (int index = 0; index < frame.lamp_count - 1; ++index) chosen += int(sums[index] <= wanted);

    LampRow lamp = frame.lamps[chosen];
    ivec3 way = lamp.position + mul(spiral_point(pixel.yx), lamp.radius / 2) - surface.position;
    ivec3 direction = direction_of(way >> 1);
    return Lamplight(light, direction, sum(mul_shift(way, direction, 30)) - lamp.radius);
}

// The rays that a surface may cast, as bits.
const int ray_to_sun = 1;
const int ray_to_lamp = 2;
const int ray_around = 4;
const int ray_from_bounce = 8;  // To the sun, from where `ray_around` ended.

struct Surroundings {
    int clear;   // The bits of the rays that met nothing.
    Hit around;  // The end of `ray_around`.
};

// Casts the `wanted` rays. They share a loop so that the traversal is compiled once.
Surroundings look_around(Surface surface, ivec2 pixel, Lamplight lamps, int wanted) {
    const int bounce_reach = 96 * one;
    ivec3 spiral = spiral_point(pixel);
    // A point of the sphere added to the normal gives directions weighted by their cosine.
    ivec3 around = direction_of(surface.normal + surface.normal / 32 + spiral);
    ivec3 to_sun = direction_of((frame.to_sun >> 1) + (mul(spiral, frame.sun_spread) << (fine_shift - 1)));
    Surroundings found = Surroundings(0, no_hit(never));
    ivec3 origin = surface.position;
    while (wanted != 0) {
        int turn = wanted & -wanted;
        Ray ray = Ray(origin, pick(turn == ray_to_lamp, lamps.direction, pick(turn == ray_around, around, to_sun)));
        int reach = pick(turn == ray_around, pick(has_bounce, bounce_reach, frame.occlusion_reach), never);
        Hit hit = meet_solids(ray, pace_of(ray), pick(turn == ray_to_lamp, lamps.reach, reach), turn != ray_around);
        found.clear |= pick(hit.what == hit_nothing, turn, 0);
        found.around = pick(turn == ray_around, hit, found.around);
        wanted -= turn;
        if (has_bounce) {
            bool bounces = both(turn == ray_around, hit.what != hit_nothing);
            origin = pick(bounces, point_at(ray, max(hit.time - one / 16, 0)), origin);
            wanted |= pick(bounces, ray_from_bounce, 0);
        }
    }
    return found;
}

// How far the ray gets, as a share of the reach, eased so that near things shade most.
int openness_of(Hit hit) {
    int share = share_of(hit.time, max(frame.occlusion_reach, 1));
    return pick(hit.what == hit_nothing, one, square(share));
}

// The sunlight that comes back from where `ray_around` ended.
ivec3 bounced_light(Surroundings found) {
    Surface surface = surface_of(found.around);
    uint paint = paint_at(surface, found.around);
    int facing = dot16(surface.normal, sun_direction());
    facing = max(facing, mul(-facing, finish_of(paint).translucency));
    bool lit = both((found.clear & ray_from_bounce) != 0, sun_direction().z > 0);
    return mul(mul(linear_colour(paint), surface.tint), mul(frame.sunlight, pick(lit, facing, 0)));
}
