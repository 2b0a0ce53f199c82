// Rays, and the camera that sends them.

struct Ray {
    ivec3 origin;
    ivec3 direction;
};

const int never = 32000 * one;

ivec3 point_at(Ray ray, int time) {
    return ray.origin + mul_shift(ray.direction, ivec3(time), 30);
}

// The time that a ray takes for one voxel along each axis.
ivec3 pace_of(Ray ray) {
    ivec3 speed = abs(ray.direction);
    return ivec3(reciprocal(speed.x, 46), reciprocal(speed.y, 46), reciprocal(speed.z, 46));
}

// When a ray passes the near planes of a box, and when it leaves the box.
void clip(Ray ray, ivec3 pace, ivec3 low, ivec3 high, out ivec3 enter, out int leave) {
    bvec3 back = lessThan(ray.direction, ivec3(0));
    ivec3 to_low = low - ray.origin;
    ivec3 to_high = high - ray.origin;
    enter = mul_saturating(mix(to_low, -to_high, back), pace);
    leave = smallest_of(mul_saturating(mix(to_high, -to_low, back), pace));
}

// The whole voxels of time before a ray may enter a box, or a negative number if it does not do so before `limit`. They
// are the high words of the products.
int roughly_enters(Ray ray, ivec3 pace, ivec3 low, ivec3 high, int limit) {
    bvec3 back = lessThan(ray.direction, ivec3(0));
    ivec3 to_low = low - ray.origin;
    ivec3 to_high = high - ray.origin;
    int near = max(largest_of(mul_high(mix(to_low, -to_high, back), pace)), 0);
    int leave = smallest_of(mul_high(mix(to_high, -to_low, back), pace));
    return pick(near <= min(leave, limit >> 16), near, -1);
}

// Through a pixel of the frame, at `offset` from its corner.
Ray camera_ray(ivec2 pixel, ivec2 offset) {
    ivec2 from_centre = 2 * ((pixel << 16) + offset) - (ivec2(frame.width, frame.height) << 16);
    int u = mul_shift(from_centre.x, frame.per_column, 16);
    int v = mul_shift(-from_centre.y, frame.per_row, 16);
    ivec3 through = frame.forward + mul_shift(frame.right, ivec3(u), 30) + mul_shift(frame.up, ivec3(v), 30);
    if (!is_enclosed) return Ray(frame.now.eye, direction_of(through));
    int turn = turn_in_square(pixel) + 7 * pass.sequence;
    ivec2 stray = (2 * (ivec2(turn, turn >> 2) & 3) - 3) * frame.lens_jitter >> 2;
    ivec3 on_lens = frame.lens_offset + mul_shift(frame.now.right, ivec3(stray.x), 30) +
                    mul_shift(frame.now.up, ivec3(stray.y), 30);
    return Ray(frame.now.eye + on_lens, direction_of(through - mul(on_lens, frame.per_focus)));
}

const int subpixel_bits = 8;

// Where a point at `way` from the eye is in the frame, with `subpixel_bits`, and then how far ahead it is.
ivec3 project(Projection lens, ivec3 way) {
    const int widest = 12 * one;
    int ahead = sum(mul_shift(way, lens.forward, 30));
    ivec3 aside = ivec3(sum(mul_shift(way, lens.right, 30)), -sum(mul_shift(way, lens.up, 30)), 0);
    ivec3 tangents = clamp(mul_shift(aside, ivec3(reciprocal(max(ahead, one), 46)), 30), -widest, widest);
    return ivec3(mul(tangents, lens.focal_length).xy + (ivec2(frame.width, frame.height) << (subpixel_bits - 1)),
                 ahead);
}
