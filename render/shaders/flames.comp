#version 450
// Adds the light of the flames that a path's first leg goes through. They are voxels that glow and are partly clear.

#include "tracing.glsl"
#include "paint.glsl"

void main() {
    // An ember shares its cell with a solid, so the path goes a little way into that. It coats the solid thickly.
    const int skin = one / 2;
    const int nearly_hidden = one / 24;
    int slot = invocation_path();
    if (slot < 0) return;
    Ray ray = Ray(paths[slot].origin, paths[slot].direction);
    int limit = min(paths[slot].air, never - skin) + skin;
    Walk walk = begin_walk(frame.flames, ray, pace_of(ray), limit);
    ivec3 light = ivec3(0);
    int clarity = one;
    bool going = true;
    while (going) {
        bool burning = (walk_through(walk, frame.flames, kind_empty, limit) & 3) != kind_empty;
        uint paint = 0u;
        if (burning) paint = content_word(record_address(frame.flames, walk.cell, paint_words));
        int entered = time_of(walk);
        step_once(walk);
        int way = clamp(min(time_of(walk), limit) - entered, 0, 2 * one);
        int depth = pick(entered >= limit - skin - one / 16, 2 * one, way / 2 + one / 4);
        int share = mul(clarity, one - exp_negative(depth)) * int(burning);
        // A flame's finish is its brightness, in sixteenths.
        light += mul(linear_colour(paint), share * int(paint >> 24) / 16);
        clarity -= share;
        --steps_left;
        going = all(bvec4(burning, clarity > nearly_hidden, time_of(walk) < limit, steps_left > 0));
    }
    add_light(pixel_address(as_pixel(paths[slot].pixel)) + word_direct, mul(light, paths[slot].clarity));
    paths[slot].clarity = mul(paths[slot].clarity, clarity);
}
