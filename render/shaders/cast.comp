#version 450
// Finds what each of a list of rays meets first, without shading it.

#include "tracing.glsl"
#include "water.glsl"

layout(std430, binding = binding_pixels) readonly buffer Rays { CastRay rays[]; };
layout(std430, binding = binding_results) writeonly buffer Results { CastHit results[]; };

void main() {
    int index = int(gl_GlobalInvocationID.x);
    if (index >= pass.ray_count) return;
    Ray ray = Ray(rays[index].origin, rays[index].direction);
    ivec3 pace = pace_of(ray);
    Hit hit = meet_solids(ray, pace, never, false);
    meet_floor(ray, pace, hit);
    Surface surface = surface_of(hit);
    CastHit result = CastHit(hit.cell, hit.time, surface.normal, hit.what, surface.position, hit.instance);

    Crossing crossing;
    if (cross_water(ray, pace, depth_at(ray.origin, ray.origin >> 16) >= 0, hit.time, crossing)) {
        result = CastHit(crossing.cell, crossing.time, crossing.face * one, hit_water, crossing.point, 0);
    }
    results[index] = result;
}
