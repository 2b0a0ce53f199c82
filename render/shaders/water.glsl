// Where a ray enters or leaves the water, and how that surface lies.
//
// Water is a volume of its own. In a partial cell it fills what is below a bilinear patch, which its neighbours
// continue. Wherever they do not, as at the world's edge, the cell's face closes the gap.

VolumeRef water = frame.water;

ivec2 halves(uint word) {
    return ivec2(int(word << 16), int(word)) >> 16;
}

int bilinear(ivec4 corners, ivec2 within) {
    return lerp(lerp(corners.x, corners.y, within.x), lerp(corners.z, corners.w, within.x), within.y);
}

ivec2 within_column(ivec3 point, ivec3 cell) {
    return clamp(point.xy - (cell.xy << 16), 0, one);
}

// The heights of the water's surface at the corners of a cell that holds some.
ivec4 corner_heights(ivec3 cell) {
    int record = record_address(water, pick(is_inside(water, cell), cell, ivec3(0)), patch_words);
    ivec4 heights = ivec4(halves(content_word(record)), halves(content_word(record + 1)));
    return (heights << (16 - patch_height_bits)) + ((cell.z & ~7) << 16);
}

// How far `point` is above the patch.
int height_above(ivec4 heights, ivec3 point, ivec3 cell) {
    return point.z - bilinear(heights, within_column(point, cell));
}

// How far `point` is under the surface of the water in `cell`; negative where it is dry.
int depth_at(ivec3 point, ivec3 cell) {
    return pick(kind_at(water, cell) == kind_empty, -1, -height_above(corner_heights(cell), point, cell));
}

// The `leg_` bits of a path that begins at a point.
int state_at(ivec3 point) {
    int depth = depth_at(point, point >> 16);
    return pick(depth >= 0, leg_submerged | leg_began_submerged | (point.z + depth & leg_level), 0);
}

// Looks for the surface within the walk's partial cell, and steps out of it. On a patch, the crossing's face is zero.
bool cross_patch(inout Walk walk, Ray ray, bool submerged, bool is_partial, inout Hit crossing) {
    // A mismatch below this on entering a cell is rounding, and no wall of water.
    const int tolerance = one / 16;
    ivec4 heights = corner_heights(walk.cell);
    step_once(walk, is_partial);
    int side = pick(submerged, -1, 1);
    int before = side * height_above(heights, point_at(ray, crossing.time), crossing.cell);
    int after = side * height_above(heights, point_at(ray, time_of(walk)), crossing.cell);
    // A ray that has just come through the surface may start a little on the wrong side of it.
    bool wall = both(before<-tolerance, crossing.time> 0);
    bool through = all(bvec3(is_partial, !wall, after < 0));
    before = max(before, 0);
    int share = share_of(before, max(before - after, 1));
    crossing.time = pick(through, lerp(crossing.time, time_of(walk), share), crossing.time);
    crossing.face = pick(through, ivec3(0), crossing.face);
    return either(wall, through);
}

// Finds where the ray first changes between air and water, if that is before `limit`.
bool cross_water(Ray ray, bool submerged, int limit, out Hit crossing) {
    int medium = pick(submerged, kind_filled, kind_empty);
    Walk walk = begin_walk(frame.water_bounds, ray, pace_of(ray), limit);
    while (true) {
        int kind = walk_through(walk, water, medium) & 3;
        crossing = Hit(hit_water, time_of(walk), 0, form_cube, walk.cell, face_of(walk));
        bool is_partial = kind == kind_partial;
        if (mix(kind != medium, cross_patch(walk, ray, submerged, is_partial, crossing), is_partial)) break;
        --steps_left;
        if (either(!is_partial, !may_go_on(walk))) {
            crossing = no_hit(never);
            break;
        }
    }
    // Water lies against solids and the floor: there, they are what the ray meets.
    return both(crossing.time < limit - one / 128, crossing.cell.z >= 0);
}
