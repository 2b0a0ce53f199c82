#version 450
// In round 0 it notes each pixel's colour so far. In round 1 it queues the pixels whose top left corner is on an edge.

#include "common.glsl"

ivec3 preview_at(ivec2 pixel) {
    return (ivec3(word_at(plane_lamps, slot_of(pixel), 3)) >> ivec3(0, 8, 16)) & 255;
}

void main() {
    ivec3 light = get(plane_direct).rgb + get(plane_ambient).rgb + get(plane_lamps).rgb;
    ivec3 a = preview_at(item.pixel);
    ivec3 b = preview_at(item.pixel - ivec2(1, 0));
    ivec3 c = preview_at(item.pixel - ivec2(0, 1));
    ivec3 d = preview_at(item.pixel - 1);
    bool on_edge =
        both(pass.round != 0, largest_of(max(max(a, b), max(c, d)) - min(min(a, b), min(c, d))) >= pass.contrast);
    put_word(plane_lamps + pass.round * corner_planes, 3, pick(on_edge, 1, toned(light)),
             either(pass.round == 0, on_edge));
    join_queues(queue_bit(0, on_edge));
}
