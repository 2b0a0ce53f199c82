#version 450
// Notes whether the sun reaches the point of a beam that shade.comp picked.

#include "common.glsl"
#include "sky.glsl"

void main() {
    bool lit =
        both(get_word(plane_shadows, ray_from_afar) >= never, through_cloud(get(plane_far_origin).xyz) > one / 2);
    put_word(plane_seen, part_seen, get_word(plane_seen, part_seen) + (seen_tried + int(lit) << seen_beam_shift), true);
}
