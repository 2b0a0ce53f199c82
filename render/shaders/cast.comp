#version 450
// Serves Tracer::cast. Round 0 notes which of the legs that the host wrote begin in water, and round 1 reports their
// ends.

#include "common.glsl"
#include "walk.glsl"
#include "water.glsl"
#include "path.glsl"

void main() {
    Path path = path_of_item();
    ivec3 origin = get(plane_leg_origin).xyz;
    put_leg(Leg(Ray(origin, get(plane_leg_direction).xyz), 0, state_at(origin)), pass.round == 0);

    Hit hit = path.hit;
    Surface surface = surface_of(path.ray, hit);
    bool wet = hit.what == hit_water;
    ivec3 position = pick(wet, kept_in(surface.point, hit.cell, 0), surface.position);
    int address = scratch_map.results + cast_hit_words * item.slot;
    int count = pick(both(item.is_real, pass.round != 0), 4, 0);
    int met = int(hit.what != hit_nothing);
    store_words(address, ivec4(met * hit.cell, hit.time), count);
    store_words(address + 4, ivec4(met * surface.normal, hit.what), count);
    store_words(address + 8, met * ivec4(position, pick(hit.what == hit_instance, hit.instance, 0)), count);
}
