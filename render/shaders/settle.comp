#version 450
// Adds what the rays from a surface have found.

#include "common.glsl"
#include "probe.glsl"

// How far the ray got, as a share of the reach, eased so that near things shade most.
int openness_of(int time) {
    return pick(frame.occlusion_reach > 0, square(share_of(time, max(frame.occlusion_reach, 1))), one);
}

void main() {
    ivec4 surface = get(plane_surface);
    int rays = surface[part_rays];
    bvec3 reached = greaterThanEqual(get(plane_shadows).xyz, ivec3(never));
    bool lit = both(casts(rays, ray_to_sun), reached[ray_to_sun]);
    add_light(own_plane(plane_direct), pick(lit, unpacked_wide(surface[part_sunlit]), ivec3(0)));
    if (has_bounce) {
        bool bounced = both(casts(rays, ray_from_afar), reached[ray_from_afar]);
        add_light(plane_bounce, pick(bounced, get(plane_bounced).rgb, ivec3(0)));
    }

    ivec4 seen = get_if(plane_seen, is_whole_pass());
    int occlusion = (one - openness_of(get_if(plane_around_hit, casts(rays, ray_around)).x)) >> (16 - openness_bits);
    seen[part_shade] += (rays & -(1 << openness_sum_bits)) + occlusion;
    seen[part_seen] += seen_tried + int(reached[ray_to_lamp]);
    ivec2 wanted = ivec2(casts(rays, ray_around), casts(rays, ray_to_lamp));
    put_words(plane_seen, 1 - wanted.x, mix(seen.yyyy, seen, bvec4(wanted.x != 0)), wanted.x + wanted.y);
}
