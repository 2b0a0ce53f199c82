#version 450
// Begins a path that trace.comp does not: from an eye that may be enclosed or has a lens, or where
// a pixel's path was reflected.

#include "common.glsl"
#include "walk.glsl"
#include "water.glsl"

// A camera inside the terrain sees through it: this is the ray from where it comes out.
Ray unburied(Ray ray) {
    Walk walk = begin_walk(Bounds(ivec3(0), 0, frame.terrain.size, 0), ray, pace_of(ray), never);
    walk_through(walk, frame.terrain, kind_filled);
    ivec3 out_again = kept_in(point_at(ray, time_of(walk)), walk.cell, 0);
    out_again.z = max(out_again.z, 0);
    ray.origin = pick(both(time_of(walk) > 0, is_inside(frame.terrain, ray.origin >> 16)), out_again, ray.origin);
    return ray;
}

void main() {
    Ray ray = camera_ray(in_frame(item.pixel), ivec2(pass.offset_x, pass.offset_y));
    int state = leg_seeks_glass;
    if (is_enclosed) {
        ray = unburied(ray);
        state |= state_at(ray.origin);
    }
    // A reflection passes through any water that it meets.
    bool mirrored = pass.mirrored != 0;
    ivec4 origin = get(plane_mirror_origin);
    ivec4 direction = get(plane_mirror_direction);
    ray = Ray(pick(mirrored, origin.xyz, ray.origin), pick(mirrored, direction.xyz, ray.direction));
    state = pick(mirrored, leg_seeks_glass | most_water_crossings * leg_crossing, state) | leg_in_air;
    put_leg(Leg(ray, pick(mirrored, origin.w, 0), state), true);
}
