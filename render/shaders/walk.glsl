// A ray's way through the cells of a volume.
//
// The ray crosses the planes of each axis at the exact integer times first + n * pace, and its way is the merger of
// those three sequences. The low two bits of a time hold its axis, so there are no ties. A cell is never computed from
// a rounded position: each step leads to a face's neighbour, which rules out pinholes, and a leap over a block lands
// in just the cell, at just the time, that single steps would.

// lavapipe silently ends loops after 65,535 turns, counted over all loops and eight invocations. A kernel gives up well
// before that, and at the same point on every driver.
int steps_left = plain_walk ? largest : 6000;

void book_steps() {
    int counter = scratch_map.headers + word_gave_up;
    if (both(steps_left <= 0, item.is_real)) atomicAdd(scratch[counter], 1);
}

struct Walk {
    ivec3 flip;   // All ones where the ray runs backwards. XOR with it mirrors a cell, so that every step is forwards.
    ivec3 start;  // The first cell, mirrored.
    uvec3 first;
    uvec3 pace;
    uvec3 rate;   // 2^32 / pace
    int entered;  // The ray's time at the start; the other times count from it.
    uint last_time;
    ivec3 cell;
    uint time;  // When `cell` was entered, and along which axis.
};

// Starts at the ray's origin, or where it enters the bounds, outside which all is empty. If it does not do so before
// `limit`, the cell is outside the volume.
Walk begin_walk(Bounds bounds, Ray ray, ivec3 pace, int limit) {
    // More than the rounding of the longest walk, so that it reaches the first cell beyond the bounds.
    const int overshoot = 2 * one;
    ivec3 enter;
    int leave;
    ivec3 low = bounds.low << 16;
    ivec3 high = bounds.high << 16;
    clip(ray, pace, low, high, enter, leave);
    int entry = largest_of(enter);
    bool within = all(lessThan(uvec3(ray.origin - low), uvec3(high - low)));

    Walk walk;
    walk.entered = pick(within, 0, max(entry, 0));
    walk.last_time = uint(max(min(limit - overshoot, leave) + overshoot, walk.entered) - walk.entered) & ~3u;
    walk.time = pick(entry == enter.x, 0u, pick(entry == enter.y, 1u, 2u));
    ivec3 from = clamp(point_at(ray, walk.entered), low, max(high - 1, low));
    walk.cell = pick(either(within, walk.entered < min(leave, limit)), from >> 16, ivec3(-1));
    walk.flip = ray.direction >> 31;
    walk.start = (from >> 16) ^ walk.flip;

    // An axis along which the ray hardly moves is not crossed within any volume.
    const int slowest = 1 << 29;
    ivec3 rounded = (min(pace, slowest - 2) + 2) & ~3;
    ivec3 to_plane = mix(one - ((from ^ walk.flip) & (one - 1)), ivec3(one), equal(rounded, ivec3(slowest)));
    walk.first = uvec3(min(mul(to_plane, rounded), rounded - 1) & ~3) | uvec3(0, 1, 2);
    walk.pace = uvec3(rounded);
    walk.rate = 0xffffffffu / walk.pace;
    return walk;
}

int time_of(Walk walk) {
    return walk.entered + int(min(walk.time & ~3u, uint(largest - walk.entered)));
}

bool may_go_on(Walk walk) {
    return both(walk.time<walk.last_time, steps_left> 0);
}

// The outward normal, of length 1 and not `one`, of a face that a walk goes in by.
ivec3 face_across(int axis, ivec3 flip) {
    return mix(ivec3(0), -(flip | 1), equal(ivec3(axis), ivec3(0, 1, 2)));
}
ivec3 face_of(Walk walk) {
    return face_across(int(walk.time & 3u), walk.flip);
}

uint next_crossing(Walk walk) {
    uvec3 times = walk.first + uvec3((walk.cell ^ walk.flip) - walk.start) * walk.pace;
    return min(times.x, min(times.y, times.z));
}

// Moves to the next cell, if that is `wanted`.
void step_once(inout Walk walk, bool wanted) {
    walk.time = pick(wanted, next_crossing(walk), walk.time);
    walk.cell -= pick(wanted, face_of(walk), ivec3(0));
}

// Moves to the first cell beyond the aligned block that the walk is in.
void leap(inout Walk walk, ivec3 block_mask) {
    uvec3 last = uvec3(((walk.cell ^ walk.flip) | block_mask) - walk.start);
    uvec3 times = walk.first + min(last, walk.rate >> 1) * walk.pace;
    walk.time = min(times.x, min(times.y, times.z));
    // The planes crossed by now are span / pace. The estimate is short by at most one.
    uvec3 span = walk.time + walk.pace - walk.first;
    uvec3 crossed = ((span >> 15) * walk.rate) >> 17;
    crossed += uvec3(greaterThanEqual(span - crossed * walk.pace, walk.pace));
    walk.cell = (walk.start + ivec3(crossed)) ^ walk.flip;
}

// Walks on while the cells are of the kind `medium`. Returns the label that ended it, or `medium` if nothing did before
// the walk's limit.
int walk_through(inout Walk walk, VolumeRef volume, int medium) {
    // Two exits, with different results: see "Drivers" in docs/renderer.md.
    int label;
    while (true) {
        ivec3 block_mask;
        label = label_at(volume, walk.cell, block_mask);
        if (either((label & 3) != medium, !is_inside(volume, walk.cell))) break;
        if (plain_walk) {
            step_once(walk, true);
        } else {
            leap(walk, block_mask);
        }
        --steps_left;
        if (!may_go_on(walk)) {
            label = -1;
            break;
        }
    }
    return pick(label < 0, medium, label);
}
