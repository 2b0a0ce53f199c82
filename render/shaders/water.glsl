// Where a ray enters or leaves the water, and how that surface lies.
//
// Water is a volume of its own. In a partial cell it fills what is below a bilinear patch, which its neighbours
// continue. Wherever they do not, as at the world's edge, the cell's face closes the gap.

struct Crossing {
    int time;
    ivec3 point;
    ivec3 cell;
    ivec3 face;  // Zero on a patch.
};

ivec2 halves(uint word) { return ivec2(int(word << 16), int(word)) >> 16; }

int bilinear(ivec4 corners, ivec2 within) {
    return lerp(lerp(corners.x, corners.y, within.x), lerp(corners.z, corners.w, within.x), within.y);
}

ivec2 within_column(ivec3 point, ivec3 cell) { return clamp(point.xy - (cell.xy << 16), 0, one); }

// The heights of the water's surface at the corners of a cell that holds some.
ivec4 corner_heights(ivec3 cell) {
    int record = record_address(frame.water, cell, patch_words);
    ivec4 heights = ivec4(halves(content_word(record)), halves(content_word(record + 1)));
    return (heights << (16 - patch_height_bits)) + ((cell.z & ~7) << 16);
}

// How far `point` is above the patch.
int height_above(ivec4 heights, ivec3 point, ivec3 cell) {
    return point.z - bilinear(heights, within_column(point, cell));
}

// How far `point` is under the surface of the water in `cell`; negative where it is dry.
int depth_at(ivec3 point, ivec3 cell) {
    if (kind_at(frame.water, cell) == kind_empty) return -1;
    return -height_above(corner_heights(cell), point, cell);
}

// Looks for the surface within the walk's partial cell, and steps out of it.
bool cross_patch(inout Walk walk, Ray ray, bool submerged, inout Crossing crossing) {
    // A mismatch below this on entering a cell is rounding, and no wall of water.
    const int tolerance = one / 16;
    ivec4 heights = corner_heights(walk.cell);
    step_once(walk);
    int side = pick(submerged, -1, 1);
    int before = side * height_above(heights, point_at(ray, crossing.time), crossing.cell);
    int after = side * height_above(heights, point_at(ray, time_of(walk)), crossing.cell);
    // A ray that has just come through the surface may start a little on the wrong side of it.
    bool wall = both(before < -tolerance, crossing.time > 0);
    if (either(wall, after >= 0)) return wall;
    before = max(before, 0);
    crossing.time = lerp(crossing.time, time_of(walk), share_of(before, before - after));
    crossing.face = ivec3(0);
    return true;
}

// Finds where the ray first changes between air and water, if that is before `limit`.
bool cross_water(Ray ray, ivec3 pace, bool submerged, int limit, out Crossing crossing) {
    int medium = pick(submerged, kind_filled, kind_empty);
    Walk walk = begin_walk(frame.water, ray, pace, limit);
    bool found = false;
    bool going = true;
    crossing = Crossing(never, ivec3(0), ivec3(0), ivec3(0));
    while (going) {
        int kind = walk_through(walk, frame.water, medium, limit) & 3;
        crossing = Crossing(time_of(walk), ivec3(0), walk.cell, face_of(walk));
        found = kind == kind_partial ? cross_patch(walk, ray, submerged, crossing) : kind != medium;
        --steps_left;
        going = all(bvec4(kind == kind_partial, !found, time_of(walk) < limit, steps_left > 0));
    }
    crossing.point = kept_in(point_at(ray, crossing.time), crossing.cell, 0);
    // Water lies against solids and the floor: there, they are what the ray meets.
    return all(bvec3(found, crossing.time < limit - one / 128, crossing.cell.z >= 0));
}

// The slope of small waves, which the simulation's grid is too coarse to hold: sines, bent by noise.
ivec2 ripples(ivec2 at) {
    int bend = smooth_noise(at >> 4, 7);
    int phase = frame.ripple_phase;
    int a = sine(mul(at.x, MILLI(83)) + mul(at.y, MILLI(47)) + bend / 2 + 2 * phase);
    int b = sine(mul(at.x, MILLI(-61)) + mul(at.y, MILLI(149)) - bend + 3 * phase);
    int c = sine(mul(at.x, MILLI(223)) + mul(at.y, MILLI(-131)) + bend + 5 * phase);
    return ivec2(mul(a - b / 3 + c / 2, frame.ripple_slope), mul(a / 2 + b - c / 3, frame.ripple_slope));
}

// The slope of the ring that a raindrop leaves. Each square of eight voxels has one drop at a time.
ivec2 rain_ring(ivec2 at, int layer) {
    const int life_bits = 5;
    ivec2 plot = at >> 19;
    int clock = frame.tick + int(hash(ivec3(plot, layer)) & 255u);
    uint bits = hash(ivec3(plot, layer + 2 * (clock >> life_bits) + 2));
    int age = (clock & ((1 << life_bits) - 1)) << (16 - life_bits);
    ivec2 way = (at & (8 * one - 1)) - 4 * one - scattered(bits).xy;
    int radius = root(sum(ivec3((way >> 8) * (way >> 8), 0))) << 8;
    int off_crest = radius - mul(age, MILLI(2400));
    int wave = mul(sine(off_crest), mul(saturate(one - abs(off_crest) * 3 / 2), one - square(age)));
    wave = pick(int(hash(ivec3(bits)) >> 16) < frame.rain_rings, wave, 0);
    return mul(ivec3(way, 0), mul(wave, share_of(one / 4, max(radius, one / 4))) * 3 / 2).xy;
}

ivec2 rain_rings(ivec3 point) {
    bool open = cover_at(point.xy >> 16).x <= (point.z >> 16) + 1;
    return (rain_ring(point.xy, 0) + rain_ring(point.xy + ivec2(3 * one, 5 * one), 1)) * int(open);
}

// The slope of the patch at a crossing, smooth across cells.
ivec2 slope_at(Crossing crossing) {
    int record = record_address(frame.water, crossing.cell, patch_words) + 2;
    ivec2 a = halves(content_word(record));
    ivec2 b = halves(content_word(record + 1));
    ivec2 c = halves(content_word(record + 2));
    ivec2 d = halves(content_word(record + 3));
    ivec2 within = within_column(crossing.point, crossing.cell);
    return ivec2(bilinear(ivec4(a.x, b.x, c.x, d.x) << (16 - patch_slope_bits), within),
                 bilinear(ivec4(a.y, b.y, c.y, d.y) << (16 - patch_slope_bits), within));
}
