// Where a ray meets the terrain, the instances or the floor.

int rays_cast = 0;
// The nearest glass that the last ray went through.
Hit pane;

// The first solid of one volume, as a `hit_terrain`; and in `glass`, the first glass before it.
Hit meet_volume(VolumeRef volume, Ray ray, ivec3 pace, int limit, out Hit glass) {
    Walk walk = begin_walk(volume, ray, pace, limit);
    Hit hit = no_hit(limit);
    glass = hit;
    if (!has_forms) {
        int label = walk_through(walk, volume, kind_empty, limit);
        return entry_of(walk, ray, label);
    }
    bool going = true;
    while (going) {
        int label = walk_through(walk, volume, kind_empty, limit);
        hit = entry_of(walk, ray, label);
        step_once(walk);
        if (has_glass) glass = pick(both(hit.form == form_glass, glass.what == hit_nothing), hit, glass);
        hit = within_form(hit, ray, pace, time_of(walk));
        bool passed = both(hit.form != form_cube, hit.what == hit_nothing);
        steps_left -= int(passed);
        going = all(bvec3(passed, time_of(walk) < limit, steps_left > 0));
    }
    return hit;
}

Hit nearer(Hit known, Hit found) {
    return pick(both(found.what != hit_nothing, found.time < known.time), found, known);
}

ivec3 into_model(PlacedModel placed, ivec3 vector) {
    return ivec3(dot16(placed.x_axis, vector), dot16(placed.y_axis, vector), dot16(placed.z_axis, vector));
}

ivec3 out_of_model(PlacedModel placed, ivec3 vector) {
    return mul(placed.x_axis, vector.x) + mul(placed.y_axis, vector.y) + mul(placed.z_axis, vector.z);
}

Hit of_instance(Hit hit, int index, int near, int scale) {
    hit.what = pick(hit.what == hit_nothing, hit_nothing, hit_instance);
    hit.time = near + mul(hit.time, scale);
    hit.instance = index;
    return hit;
}

// `near` is when the ray enters the instance's bounds. Starting there keeps the model's coordinates small.
void meet_instance(Ray ray, int index, int near, inout Hit hit) {
    PlacedModel placed = instances[index];
    Ray local = Ray(mul(into_model(placed, point_at(ray, near) - placed.origin), placed.inverse_scale),
                    into_model(placed, ray.direction));
    Hit glass;
    Hit found = meet_volume(placed.model, local, pace_of(local), never, glass);
    hit = nearer(hit, of_instance(found, index, near, placed.scale));
    if (has_glass) pane = nearer(pane, of_instance(glass, index, near, placed.scale));
}

// Goes down the tree from `node` to the next instance whose bounds the ray enters before `limit`; negative if none.
int next_instance(Ray ray, ivec3 pace, int limit, inout int node, out int near) {
    int found = -1;
    near = 0;
    while (all(bvec3(found < 0, node < frame.node_count, steps_left > 0))) {
        --steps_left;
        TreeNode box = node_at(node);
        ivec3 enter;
        int leave;
        clip(ray, pace, box.low, box.high, enter, leave);
        near = max(largest_of(enter), 0);
        bool entered = near <= min(leave, limit);
        found = pick(entered, box.instance, -1);
        node = pick(either(entered, plain_walk), node + 1, box.next);
    }
    return found;
}

// The nearest terrain or instance before `limit`. With `any_will_do`, it may be a farther one.
Hit meet_solids(Ray ray, ivec3 pace, int limit, bool any_will_do) {
    ++rays_cast;
    Hit glass;
    Hit hit = nearer(no_hit(limit), meet_volume(frame.terrain, ray, pace, limit, glass));
    if (has_glass) pane = nearer(no_hit(limit), glass);
    if (has_instances) {
        int node = 0;
        while (either(!any_will_do, hit.what == hit_nothing)) {
            int near;
            int index = next_instance(ray, pace, hit.time, node, near);
            if (index < 0) break;
            meet_instance(ray, index, near, hit);
        }
    }
    return hit;
}

// The floor is the plane z = 0, seen from above: bedrock within the world, and the backdrop around it.
void meet_floor(Ray ray, ivec3 pace, inout Hit hit) {
    const int extent = 14000 * one;
    int time = mul_saturating(ivec3(ray.origin.z), pace).z;
    ivec3 halved = (ray.origin >> 1) + mul_shift(ray.direction, ivec3(time), 31);
    // Terrain stands on the floor, so where rounding puts the floor first, the terrain was still the right answer.
    bool hidden = either(hit.what == hit_terrain, time >= hit.time);
    if (any(bvec4(hidden, ray.direction.z >= 0, ray.origin.z < 0, largest_of(abs(halved)) > extent / 2))) return;
    hit.what = hit_floor;
    hit.time = time;
    hit.point = ivec3(halved.xy * 2, 0);
    hit.cell = ivec3(hit.point.xy >> 16, -1);
    hit.face = ivec3(0, 0, 1);
    hit.form = form_cube;
}

// A camera inside the terrain sees through it: this is the ray from where it comes out.
Ray unburied(Ray ray) {
    Walk walk = begin_walk(frame.terrain, ray, pace_of(ray), 0);
    walk_through(walk, frame.terrain, kind_filled, never);
    if (both(time_of(walk) > 0, is_inside(frame.terrain, ray.origin >> 16))) {
        ray.origin = kept_in(point_at(ray, time_of(walk)), walk.cell, 0);
        ray.origin.z = max(ray.origin.z, 0);
    }
    return ray;
}

// A hit, in the world's frame.
struct Surface {
    VolumeRef volume;
    ivec3 normal;
    ivec3 position;  // Just off the surface, where further rays start.
    ivec3 tint;
    int voxel_size;
};

// Where rays leave a hit from, in its volume's frame. Foliage does not shade itself, so they start in its own cell.
ivec3 start_off(Hit hit, ivec3 normal, int clearance) {
    ivec3 beside = kept_in(hit.point, hit.cell + hit.face * int(!is_foliage(hit.form)), clearance);
    return pick(both(has_ramps, is_ramp(hit.form)), hit.point + normal / 32, beside);
}

Surface surface_of(Hit hit) {
    int slants = sum(abs(hit.face));
    ivec3 normal = hit.face * pick(slants == 3, MILLI(577), pick(slants == 2, MILLI(707), one));
    Surface surface = Surface(frame.terrain, normal, start_off(hit, normal, one / 256), ivec3(one), one);
    if (both(has_instances, hit.what == hit_instance)) {
        PlacedModel placed = instances[hit.instance];
        ivec3 position = mul(start_off(hit, normal, one / 32), placed.scale);
        surface = Surface(placed.model, out_of_model(placed, normal), placed.origin + out_of_model(placed, position),
                          placed.tint, placed.scale);
    }
    return surface;
}

uint paint_at(Surface surface, Hit hit) {
    uint paint = uint(frame.bedrock);
    if (either(hit.what == hit_terrain, hit.what == hit_instance)) {
        paint = content_word(record_address(surface.volume, hit.cell, paint_words));
    }
    return paint;
}

Hit end_of(PathRecord path) {
    ivec3 face = ((ivec3(path.face) >> ivec3(0, 2, 4)) & 3) - 1;
    return Hit(path.what, path.travelled, path.instance, path.form, path.cell, face, path.point);
}

// Notes the work of this invocation.
void book_rays(int address) {
    pixels[address + word_tally] += rays_cast << tally_sample_bits;
    if (steps_left <= 0) atomicAdd(work[work_gave_up], 1);
}
