// Where a ray meets the solids of a volume, and which instances it may meet.

#include "walk.glsl"
#include "forms.glsl"

bool glass_is_clear = frame.glass != 0;
int node_count = frame.node_count;

int form_of(int label) {
    int form = pick((label & 3) == kind_partial, label >> 2, form_cube);
    form = pick(both(!has_ramps, is_ramp(form)), form_cube, form);
    return pick(both(form == form_glass, !glass_is_clear), form_cube, form);
}

// Each loop here has two exits, and all that is used after it differs between them: see "Drivers" in docs/renderer.md.

// Walks on to the next cube, piece of foliage or cell of a ramp, or to glass if it `seeks_glass`, and stays in that
// cell.
Hit next_solid(inout Walk walk, VolumeRef volume, Ray ray, ivec3 pace, bool seeks_glass) {
    int label;
    int time;
    int axis;
    while (true) {
        label = walk_through(walk, volume, kind_empty);
        time = time_of(walk);
        axis = int(walk.time & 3u);
        if (!has_forms) break;
        int form = form_of(label);
        int met_time = time;
        int met_axis = axis;
        bool met = meet_foliage(form, walk.cell, ray, pace, met_time, met_axis);
        time = pick(is_foliage(form), met_time, time);
        axis = pick(is_foliage(form), met_axis, axis);
        if (mix(either(form != form_glass, seeks_glass), met, is_foliage(form))) break;
        step_once(walk, true);
        --steps_left;
        if (!may_go_on(walk)) {
            label = kind_empty;
            time = never;
            axis = 0;
            break;
        }
    }
    return Hit(pick((label & 3) != kind_empty, hit_terrain, hit_nothing), time, 0, form_of(label), walk.cell,
               face_across(axis, walk.flip));
}

// The first solid of one volume before `limit`, as a `hit_terrain`.
Hit meet_volume(VolumeRef volume, Bounds bounds, Ray ray, ivec3 pace, int limit, bool seeks_glass) {
    Walk walk = begin_walk(bounds, ray, pace, limit);
    Hit hit;
    // Ramps are rarer than foliage, so their test stands outside its loop.
    while (true) {
        hit = next_solid(walk, volume, ray, pace, seeks_glass);
        if (!has_ramps) break;
        bool on_ramp = both(hit.what != hit_nothing, is_ramp(hit.form));
        Walk beyond = walk;
        beyond.time = next_crossing(walk);
        Hit slope = meet_ramp(hit, ray, time_of(beyond));
        hit.time = pick(on_ramp, slope.time, hit.time);
        hit.face = pick(on_ramp, slope.face, hit.face);
        if (either(!on_ramp, slope.what != hit_nothing)) break;
        step_once(walk, true);
        --steps_left;
        if (!may_go_on(walk)) {
            hit = no_hit(never);
            break;
        }
    }
    hit.what = pick(hit.time < limit, hit.what, hit_nothing);
    hit.time = pick(hit.what == hit_nothing, never, hit.time);
    return hit;
}

// Goes down the tree from `node` to the next instance whose bounds the ray may enter before `limit`; negative if none.
// `near` is no later than that, and `node` is left at the instance's own.
int next_instance(Ray ray, ivec3 pace, int limit, inout int node, out int near) {
    int found;
    while (true) {
        ivec4 low = world_row(world_map.nodes + 2 * node);
        ivec4 high = world_row(world_map.nodes + 2 * node + 1);
        near = roughly_enters(ray, pace, low.xyz, high.xyz, limit);
        found = high.w;
        bool is_node = node < node_count;
        if (all(bvec3(is_node, near >= 0, found >= 0))) break;
        node = pick(any(bvec3(near >= 0, plain_walk, !is_node)), node + 1, low.w);
        --steps_left;
        if (either(node >= node_count, steps_left <= 0)) {
            found = -1;
            near = 0;
            break;
        }
    }
    near <<= 16;
    return found;
}
