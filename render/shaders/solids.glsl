// Where a ray meets the terrain, the instances or the floor.

struct Hit {
    int what;
    int time;
    int instance;
    ivec3 cell;   // In the terrain's or the model's own frame, as are the next two.
    ivec3 face;
    ivec3 point;
};

int rays_cast = 0;

void note_hit(inout Hit hit, int what, int time, Walk walk, Ray ray) {
    hit.what = what;
    hit.time = time;
    hit.cell = walk.cell;
    hit.face = face_of(walk);
    hit.point = point_at(ray, time_of(walk));
}

ivec3 into_model(PlacedModel placed, ivec3 vector) {
    return ivec3(dot16(placed.x_axis, vector), dot16(placed.y_axis, vector), dot16(placed.z_axis, vector));
}

ivec3 out_of_model(PlacedModel placed, ivec3 vector) {
    return mul(placed.x_axis, vector.x) + mul(placed.y_axis, vector.y) + mul(placed.z_axis, vector.z);
}

// `near` is when the ray enters the instance's bounds. Starting there keeps the model's coordinates small.
void meet_instance(Ray ray, int index, int near, inout Hit hit) {
    PlacedModel placed = instances[index];
    Ray local = Ray(mul(into_model(placed, point_at(ray, near) - placed.origin), placed.inverse_scale),
                    into_model(placed, ray.direction));
    Walk walk = begin_walk(placed.model, local, pace_of(local), never);
    int kind = walk_through(walk, placed.model, kind_empty, never);
    int time = near + mul(time_of(walk), placed.scale);
    if (both(kind != kind_empty, time < hit.time)) {
        note_hit(hit, hit_instance, time, walk, local);
        hit.instance = index;
    }
}

// Goes down the tree from `node` to the next instance whose bounds the ray enters before `limit`; negative if none.
int next_instance(Ray ray, ivec3 pace, int limit, inout int node, out int near) {
    int found = -1;
    near = 0;
    while (all(bvec3(found < 0, node < frame.node_count, steps_left > 0))) {
        --steps_left;
        TreeNode box = nodes[node];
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
    Hit hit = Hit(hit_nothing, limit, 0, ivec3(0), ivec3(0), ivec3(0));
    Walk walk = begin_walk(frame.terrain, ray, pace, limit);
    if (walk_through(walk, frame.terrain, kind_empty, limit) != kind_empty) {
        note_hit(hit, hit_terrain, time_of(walk), walk, ray);
    }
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

Surface surface_of(Hit hit) {
    const int clearance = one / 256;
    ivec3 position = kept_in(hit.point, hit.cell + hit.face, clearance);
    Surface surface = Surface(frame.terrain, hit.face * one, position, ivec3(one), one);
    if (both(has_instances, hit.what == hit_instance)) {
        PlacedModel placed = instances[hit.instance];
        position = mul(kept_in(hit.point, hit.cell + hit.face, one / 32), placed.scale);
        surface = Surface(placed.model, out_of_model(placed, surface.normal),
                          placed.origin + out_of_model(placed, position), placed.tint, placed.scale);
    }
    return surface;
}
