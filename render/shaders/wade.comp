#version 450
// Ends a leg where it enters or leaves the water, and queues those that end there or on glass.

#include "common.glsl"
#include "walk.glsl"
#include "water.glsl"

void main() {
    Leg leg = leg_of_item(true);
    Hit hit = as_hit(get(plane_leg_hit));
    bool crossed = false;
    if (has_water) {
        bool may_cross = (leg.state & leg_crossings) < most_water_crossings * leg_crossing;
        Hit crossing;
        crossed = cross_water(leg.ray, (leg.state & leg_submerged) != 0, pick(may_cross, hit.time, 0), crossing);
        put_words(plane_leg_hit, 0, as_row(crossing), pick(crossed, 3, 0));
        book_steps();
    }
    join_queues(queue_bit(0, crossed) |
                queue_bit(1, all(bvec3(!crossed, hit.what != hit_nothing, hit.form == form_glass))));
}
