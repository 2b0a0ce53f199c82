// Voxels that do not fill their cell: ramps, glass, and foliage that sways. None of them branches.

struct Hit {
    int what;
    int time;
    int instance;
    int form;
    ivec3 cell;  // In the terrain's or the model's own frame, as are the next two.
    ivec3 face;  // Each part is -1, 0 or 1.
    ivec3 point;
};

Hit no_hit(int time) { return Hit(hit_nothing, time, 0, form_cube, ivec3(0), ivec3(0), ivec3(0)); }

Hit pick(bool condition, Hit yes, Hit no) {
    return Hit(pick(condition, yes.what, no.what), pick(condition, yes.time, no.time),
               pick(condition, yes.instance, no.instance), pick(condition, yes.form, no.form),
               pick(condition, yes.cell, no.cell), pick(condition, yes.face, no.face),
               pick(condition, yes.point, no.point));
}

bool is_ramp(int form) { return both(form > form_cube, form < form_glass); }
bool is_foliage(int form) { return form > form_glass; }

// Where a walk entered the cell that ended it, as if that were a cube.
Hit entry_of(Walk walk, Ray ray, int label) {
    int form = pick((label & 3) == kind_partial, label >> 2, form_cube);
    form = pick(both(!has_ramps, is_ramp(form)), form_cube, form);
    form = pick(both(form == form_glass, frame.glass == 0), form_cube, form);
    return Hit(pick((label & 3) == kind_empty, hit_nothing, hit_terrain), time_of(walk), 0, form, walk.cell,
               face_of(walk), point_at(ray, time_of(walk)));
}

// The box of a leaf, twig or blade within its cell. Gusts run over the land as waves, and each leaf flutters too.
void foliage_box(int form, ivec3 cell, out ivec3 low, out ivec3 high) {
    bool blade = form >= form_blade;
    ivec3 own = scattered(hash(ivec3(cell.xy, pick(blade, 0, cell.z)))) * int(form != form_twig);
    int wave = sine(frame.tick * (one / 128) - cell.x * (one / 41) - cell.y * (one / 67) + own.z / 6);
    int give = pick(blade, 2 + ((form - form_blade) >> 1), 2);
    ivec3 lean = mul(frame.sway, (one / 2 + wave) * give / 3);

    ivec3 half_size =
        pick(blade, ivec3(MILLI(210), MILLI(210), one), ivec3(pick(form == form_leaf, MILLI(410), MILLI(440))));
    ivec3 centre = clamp(one / 2 + own * pick(blade, 3, 2) / 16 + lean, one / 8, one - one / 8);
    low = max(centre - half_size, 0);
    high = min(centre + half_size, one);
    high.z = pick(blade, pick((form & 1) != 0, MILLI(720) + own.z / 4, one), high.z);
    low.z *= int(!blade);
}

Hit meet_foliage(Hit entry, Ray ray, ivec3 pace) {
    ivec3 low, high, enter;
    int leave;
    foliage_box(entry.form, entry.cell, low, high);
    Ray local = Ray(clamp(entry.point - (entry.cell << 16), 0, one), ray.direction);
    clip(local, pace, low, high, enter, leave);
    int near = max(largest_of(enter), 0);
    ivec3 axis = pick(near == enter.x, ivec3(1, 0, 0), pick(near == enter.y, ivec3(0, 1, 0), ivec3(0, 0, 1)));

    Hit hit = entry;
    bool starts_here = all(equal(ray.origin >> 16, entry.cell));
    hit.what = pick(both(near < leave, !starts_here), hit_terrain, hit_nothing);
    hit.time += near;
    hit.face = pick(near > 0, axis * -((ray.direction >> 31) | 1), entry.face);
    hit.point = (entry.cell << 16) + point_at(local, near);
    return hit;
}

// The first and last share of the way between two points that is under a plane: its height at 0, and its two slopes.
ivec2 under_plane(ivec3 plane, ivec3 from, ivec3 to) {
    int before = from.z - plane.x * one - plane.y * from.x - plane.z * from.y;
    int after = to.z - plane.x * one - plane.y * to.x - plane.z * to.y;
    int crossing = share_of(abs(before), max(abs(before - after), 1));
    return ivec2(pick(before < 0, 0, pick(after < 0, crossing, 2 * one)), pick(after < 0, one, crossing));
}

// A ramp's top is two planes (see sim/space/ramp.hpp). It is what lies under both if their fold is a ridge, and under
// either if that is a valley.
Hit meet_ramp(Hit entry, Ray ray, int leave) {
    ivec4 top = (~ivec4(entry.form) >> ivec4(0, 1, 2, 3)) & 1;  // South-west, south-east, north-west, north-east.
    bool rising_fold = mix(top.x != top.w, top.x == 1, both(top.x == top.w, top.y == top.z));
    ivec3 first = ivec3(top.x, top.y - top.x, pick(rising_fold, top.w - top.y, top.z - top.x));
    ivec3 second = pick(rising_fold, ivec3(top.x, top.w - top.z, top.z - top.x),
                        ivec3(top.y + top.z - top.w, top.w - top.z, top.w - top.y));
    bool ridge = rising_fold == (top.x + top.w > top.y + top.z);

    ivec3 from = clamp(entry.point - (entry.cell << 16), 0, one);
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
    hit.point = (entry.cell << 16) + lerp(from, to, share);
    return hit;
}

// What the ray meets between `entry` and the time at which it leaves that cell.
Hit within_form(Hit entry, Ray ray, ivec3 pace, int leave) {
    Hit hit = entry;
    if (has_foliage) hit = pick(is_foliage(entry.form), meet_foliage(entry, ray, pace), hit);
    if (has_ramps) hit = pick(is_ramp(entry.form), meet_ramp(entry, ray, leave), hit);
    hit.what = pick(entry.form == form_glass, hit_nothing, hit.what);
    return hit;
}
