#version 450
// Finds the sunlight that would come back from where a ray in a random direction ended, and queues the ray that tells
// whether the sun gets there.

#include "common.glsl"
#include "probe.glsl"
#include "sky.glsl"
#include "paint.glsl"

void main() {
    Ray ray = scattered_probe(ray_around).ray;
    Hit hit = as_hit(get(plane_around_hit));
    Surface surface = surface_of(ray, hit);
    int facing = dot16(surface.normal, sun_direction());
    facing = max(facing, mul(-facing, finish_of(surface.paint).translucency));
    bool wanted = all(bvec3(hit.what != hit_nothing, sun_direction().z > 0, facing > 0));
    put(plane_bounced, mul(mul(linear_colour(surface.paint), surface.tint), mul(frame.sunlight, facing)), wanted);
    put(plane_far_origin, point_at(ray, max(hit.time - one / 16, 0)), wanted);
    put_word(plane_surface, part_rays, get_word(plane_surface, part_rays) | 1 << ray_from_afar, wanted);
    join_queues(queue_bit(0, wanted));
}
