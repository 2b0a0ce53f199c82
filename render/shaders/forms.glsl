// Voxels that do not fill their cell: ramps, and foliage that sways. None of them branches.

ivec3 sway = frame.sway;
int gust_turns = frame.tick * (one / 128);

// The box of a leaf, twig or blade within its cell. Gusts run over the land as waves, and each leaf flutters too.
void foliage_box(int form, ivec3 cell, out ivec3 low, out ivec3 high) {
    bool blade = form >= form_blade;
    ivec3 own = pick(form == form_twig, ivec3(0), scattered(hash(ivec3(cell.xy, pick(blade, 0, cell.z)))));
    int wave = sine(gust_turns - cell.x * (one / 41) - cell.y * (one / 67) + (own.z * (one / 48) >> 13));
    int give = pick(blade, 2 + ((form - form_blade) >> 1), 2) * (4096 / 3);
    ivec3 lean = (sway >> 3) * ((one / 2 + wave) * give >> 15) >> 10;

    ivec3 half_size =
        pick(blade, ivec3(MILLI(210), MILLI(210), one), ivec3(pick(form == form_leaf, MILLI(410), MILLI(440))));
    ivec3 centre = clamp(one / 2 + (own >> 3) + pick(blade, own >> 4, ivec3(0)) + lean, one / 8, one - one / 8);
    low = max(centre - half_size, 0);
    high = min(centre + half_size, one);
    high.z = pick(blade, pick((form & 1) != 0, MILLI(720) + (own.z >> 2), one), high.z);
    low.z = pick(blade, 0, low.z);
}

// Whether a ray that enters a cell at `time` meets its foliage. If so, `time` and `axis` become those of the hit.
bool meet_foliage(int form, ivec3 cell, Ray ray, ivec3 pace, inout int time, inout int axis) {
    ivec3 low, high;
    foliage_box(form, cell, low, high);
    ivec3 from = clamp(point_at(ray, time) - (cell << 16), 0, one);
    // Within one cell, ten bits of each factor's fraction are enough, and their product fits a word.
    ivec3 rough_pace = min(pace >> 6, 1 << 20);
    bvec3 back = lessThan(ray.direction, ivec3(0));
    ivec3 enter = (mix(low - from, from - high, back) >> 6) * rough_pace;
    ivec3 leave = (mix(high - from, from - low, back) + 63 >> 6) * rough_pace;
    int near = max(largest_of(enter), 0);
    bool met = both(near < smallest_of(leave), any(notEqual(ray.origin >> 16, cell)));
    time += near >> 4;
    axis = pick(near > 0, pick(near == enter.x, 0, pick(near == enter.y, 1, 2)), axis);
    return met;
}

// The first and last share of the way between two points that is under a plane: its height at 0, and its two slopes.
ivec2 under_plane(ivec3 plane, ivec3 from, ivec3 to) {
    int before = from.z - plane.x * one - plane.y * from.x - plane.z * from.y;
    int after = to.z - plane.x * one - plane.y * to.x - plane.z * to.y;
    int crossing = share_of(abs(before), max(abs(before - after), 1));
    return ivec2(pick(before < 0, 0, pick(after < 0, crossing, 2 * one)), pick(after < 0, one, crossing));
}

// A ramp's top is two planes (see sim/space/ramp.hpp). It is what lies under both if their fold is a ridge, and under
// either if that is a valley. `entry` is where the ray comes into its cell.
Hit meet_ramp(Hit entry, Ray ray, int leave) {
    ivec4 top = (~ivec4(entry.form) >> ivec4(0, 1, 2, 3)) & 1;  // South-west, south-east, north-west, north-east.
    bool rising_fold = mix(top.x != top.w, top.x == 1, both(top.x == top.w, top.y == top.z));
    ivec3 first = ivec3(top.x, top.y - top.x, pick(rising_fold, top.w - top.y, top.z - top.x));
    ivec3 second = pick(rising_fold, ivec3(top.x, top.w - top.z, top.z - top.x),
                        ivec3(top.y + top.z - top.w, top.w - top.z, top.w - top.y));
    bool ridge = rising_fold == (top.x + top.w > top.y + top.z);

    ivec3 from = clamp(point_at(ray, entry.time) - (entry.cell << 16), 0, one);
    ivec3 to = clamp(point_at(ray, leave) - (entry.cell << 16), 0, one);
    // A ray that leaves by the floor has met the ramp, whatever rounding says.
    to.z -= one / 256;
    ivec2 a = under_plane(first, from, to);
    ivec2 b = under_plane(second, from, to);
    int share = pick(ridge, max(a.x, b.x), min(a.x, b.x));

    Hit hit = entry;
    hit.what = pick(share <= pick(ridge, min(a.y, b.y), one), hit_terrain, hit_nothing);
    hit.time = lerp(entry.time, leave, share);
    // Where two ramps join, rounding may put the ray just inside the second; that is still its slope.
    ivec3 plane = pick(share == a.x, first, second);
    bool deep = from.z - plane.x * one - plane.y * from.x - plane.z * from.y < -one / 32;
    hit.face = pick(both(share == 0, deep), entry.face, ivec3(-plane.yz, 1));
    return hit;
}
