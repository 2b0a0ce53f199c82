#version 450
// In round 0 it notes each pixel's colour so far. In round 1 it queues the pixels whose top left corner is on an edge.

#include "common.glsl"

// Both rounds take four rows: round 0 the pixel's sums, and round 1 the colours around its corner.
ivec4 row_for(int plane, ivec2 offset) {
    return row_at(pick(pass.round == 0, plane, plane_lamps), slot_of(item.pixel - pass.round * offset));
}

ivec3 preview_in(ivec4 row) {
    return (ivec3(row.w) >> ivec3(0, 8, 16)) & 255;
}

void main() {
    ivec4 own = row_for(plane_direct, ivec2(0));
    ivec4 left = row_for(plane_ambient, ivec2(1, 0));
    ivec4 above = row_for(plane_lamps, ivec2(0, 1));
    ivec3 light = own.rgb + left.rgb + above.rgb;
    ivec3 a = preview_in(own);
    ivec3 b = preview_in(left);
    ivec3 c = preview_in(above);
    ivec3 d = preview_in(row_for(plane_lamps, ivec2(1)));
    bool on_edge =
        both(pass.round != 0, largest_of(max(max(a, b), max(c, d)) - min(min(a, b), min(c, d))) >= pass.contrast);
    put_word(plane_lamps + pass.round * corner_planes, 3, pick(on_edge, 1, toned(light)),
             either(pass.round == 0, on_edge));
    join_queues(queue_bit(0, on_edge));
}
