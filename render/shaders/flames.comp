#version 450
// Adds the light of the flames that a path's first leg goes through. They are voxels that glow and are partly clear.

#include "common.glsl"
#include "walk.glsl"
#include "path.glsl"
#include "paint.glsl"

void main() {
    // An ember shares its cell with a solid, so the path goes a little way into that. It coats the solid thickly.
    const int skin = one / 2;
    const int nearly_hidden = one / 24;
    Path path = path_of_item();
    VolumeRef flames = frame.flames;
    int limit = min(path.air, never - skin) + skin;
    Walk walk = begin_walk(frame.flame_bounds, path.first, pace_of(path.first), limit);
    ivec3 light = ivec3(0);
    int clarity = one;
    bool going = true;
    while (going) {
        bool burning = (walk_through(walk, flames, kind_empty) & 3) != kind_empty;
        uint paint = content_word(record_address(flames, pick(burning, walk.cell, ivec3(0)), paint_words));
        int entered = time_of(walk);
        step_once(walk, true);
        int way = clamp(min(time_of(walk), limit) - entered, 0, 2 * one);
        int depth = pick(entered >= limit - skin - one / 16, 2 * one, way / 2 + one / 4);
        int share = mul(clarity, one - exp_negative(depth)) * int(burning);
        // A flame's finish is its brightness, in sixteenths.
        light += mul(linear_colour(paint), share * int(paint >> 24) / 16);
        clarity -= share;
        --steps_left;
        going = all(bvec3(burning, clarity > nearly_hidden, may_go_on(walk)));
    }
    put(plane_flames, light, one - clarity, true);
}
