#version 450
// Replaces a ray's hit by that of any instance that is nearer.

#include "common.glsl"
#include "probe.glsl"
#include "solids.glsl"

// `near` is about when the ray enters the instance's bounds. Starting there keeps the model's coordinates small.
ivec4 meet_instance(Probe probe, int index, int near) {
    PlacedModel placed = placed_model(index);
    Ray local = Ray(point_in_model(placed, point_at(probe.ray, near)), into_model(placed, probe.ray.direction));
    Bounds bounds = Bounds(ivec3(0), 0, placed.model.size, 0);
    Hit hit = meet_volume(placed.model, bounds, local, pace_of(local), never, (probe.state & leg_seeks_glass) != 0);
    hit.time = pick(hit.what == hit_nothing, never, near + mul(hit.time, placed.scale));
    hit.what = hit_instance;
    hit.instance = index;
    return as_row(hit);
}

void main() {
    int kind = pass.ray;
    bool is_sunward = either(kind == ray_from_afar, both(kind == ray_to_sun, frame.sun_spread == 0));
    Probe probe =
        pick(kind >= ray_leg, leg_probe(kind >= ray_leg), pick(is_sunward, sunward_probe(kind), scattered_probe(kind)));
    ivec3 pace = pace_of(probe.ray);
    int known = min(scratch_word(4 * row_address(hit_plane(kind), item.slot) + hit_part(kind)), probe.limit);
    // For a shadow, any hit will do.
    int enough = pick(kind < ray_around, known, 0);
    ivec4 found = ivec4(known, 0, 0, 0);
    int node = 0;
    int near;
    int index = next_instance(probe.ray, pace, known, node, near);
    while (index >= 0) {
        ivec4 met = meet_instance(probe, index, near);
        found = mix(found, met, bvec4(met.x < found.x));
        node = pick(found.x < enough, node_count, node + 1);
        index = next_instance(probe.ray, pace, found.x, node, near);
    }
    put_words(hit_plane(kind), hit_part(kind), found, pick(found.x < known, pick(needs_whole_hit(kind), 4, 1), 0));
    book_steps();
}
