#version 450
// Finds where a ray meets the terrain or the floor, and queues it if it may meet an instance first. A leg is
// also queued if it may meet water, flames or mist.

#include "common.glsl"
#include "probe.glsl"
#include "solids.glsl"

// The floor is the plane z = 0, seen from above: bedrock within the world, and the backdrop around it.
ivec4 with_floor(Ray ray, ivec3 pace, Hit hit) {
    const int extent = 14000 * one;
    int time = mul_saturating(ivec3(ray.origin.z), pace).z;
    ivec3 halved = (ray.origin >> 1) + mul_shift(ray.direction, ivec3(time), 31);
    // Terrain stands on the floor, so where rounding puts the floor first, the terrain was still the right answer.
    bool hidden = either(hit.what == hit_terrain, time >= hit.time);
    bool misses = any(bvec4(hidden, ray.direction.z >= 0, ray.origin.z<0, largest_of(abs(halved))> extent / 2));
    Hit floor = Hit(hit_floor, time, 0, form_cube, ivec3(halved.xy >> 15, -1), ivec3(0, 0, 1));
    return mix(as_row(floor), as_row(hit), bvec4(misses));
}

bool may_enter(Bounds bounds, Ray ray, ivec3 pace, int limit) {
    return both(bounds.high.z > bounds.low.z,
                roughly_enters(ray, pace, bounds.low - 1 << 16, bounds.high + 1 << 16, limit) >= 0);
}

// Returns the bits of the queues for water and air.
int look_ahead(Probe leg, ivec3 pace, int limit) {
    bool from_eye = pass.ray == ray_from_eye;
    // A corner's sample takes its mist from the pixel's centre.
    Bounds air = Bounds(pick(is_corner_pass(), frame.flame_bounds.low, frame.air_bounds.low), 0,
                        pick(is_corner_pass(), frame.flame_bounds.high, frame.air_bounds.high), 0);
    bool in_air = both(from_eye, may_enter(air, leg.ray, pace, limit));
    put(plane_leg_direction, leg.ray.direction | ivec3(mark_from_eye | pick(in_air, mark_in_air, 0), 0, 0), from_eye);
    bool near_water = either((leg.state & leg_submerged) != 0, may_enter(frame.water_bounds, leg.ray, pace, limit));
    return queue_bit(1, both(near_water, pass.mirrored == 0)) | queue_bit(2, in_air);
}

Probe probe_of_pass() {
    if (traces_sunward) return sunward_probe(pass.ray);
    if (!traces_legs) return scattered_probe(pass.ray);
    Ray ray = camera_ray(in_frame(item.pixel), ivec2(pass.offset_x, pass.offset_y));
    return pick(pass.ray == ray_from_eye, Probe(Ray(ray.origin, ray.direction & unmarked), never, leg_seeks_glass),
                leg_probe(pass.ray == ray_leg));
}

void main() {
    Probe probe = probe_of_pass();
    ivec3 pace = traces_sunward ? frame.sun_pace : pace_of(probe.ray);
    Hit hit = meet_volume(frame.terrain, frame.terrain_bounds, probe.ray, pace, probe.limit,
                          (probe.state & leg_seeks_glass) != 0);
    ivec4 found = traces_legs ? with_floor(probe.ray, pace, hit) : as_row(hit);

    int node = pick(both(pass.ray < ray_around, hit.what != hit_nothing), node_count, 0);
    int near;
    int queues = queue_bit(0, next_instance(probe.ray, pace, min(found.x, probe.limit), node, near) >= 0);
    if (traces_legs) queues |= look_ahead(probe, pace, found.x);
    join_queues(queues);
    if (traces_sunward) {
        put_word(plane_shadows, pass.ray, found.x, true);
    } else {
        put_words(hit_plane(pass.ray), hit_part(pass.ray), found, pick(needs_whole_hit(pass.ray), 3, 1));
    }
    book_steps();
}
