// What water and glass do to a path.

// Dims a submerged path over its leg by the Beer-Lambert law, and adds the daylight that the water scatters into it.
void absorb(inout Path path) {
    int distance = pick(has(path, leg_submerged), min(path.hit.time, 1000 * one), 0);
    ivec3 surviving = exp_negative(mul(frame.absorption, distance));
    // Most of what is scattered comes from the first stretch of a long way.
    int depth = water_level(path) - point_at(path.ray, min(distance >> 1, 6 * one)).z;
    ivec3 daylight = dim(frame.skylight + dim(frame.sunlight, max(sun_direction().z, 0)), daylight_at(depth));
    ivec3 added = dim(dim(daylight, frame.scattering), one - surviving.y);
    path.gathered += dim(added, path.weight);
    path.weight = dim(surviving, path.weight);
}

// Reflects a share of the path's light. The first reflection that `deserves_ray` is queued; others show only the sky.
void split_off(inout Path path, ivec3 point, ivec3 direction, int reflectance, bool deserves_ray) {
    ivec3 glint = mul(path.weight, mul(reflectance, frame.reflection));
    bool followed = all(bvec4(deserves_ray, !has(path, leg_mirrored), pass.mirrored == 0, glint.g > 0));
    put(plane_mirror_origin, point, travelled_to_end(path), followed);
    put(plane_mirror_direction, direction << fine_shift, glint.g, followed);
    join_queues(queue_bit(1, followed));
    path.state |= pick(followed, leg_mirrored, 0);
    path.gathered += pick(followed, ivec3(0), mul(glint, sky_glow(direction)));
    path.weight -= glint;
}

// Queues the path's next leg.
void send_on(Path path) {
    put_leg(Leg(path.ray, path.travelled, path.state | leg_dimmed), true);
    put(plane_weight, path.weight, true);
    put(plane_gathered, path.gathered, true);
    join_queues(queue_bit(0, true));
}
