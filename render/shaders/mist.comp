#version 450
// Marches a path's first leg through one mist, whose cells the host has lit.

#include "common.glsl"
#include "sky.glsl"
#include "path.glsl"

MistRef grid = pass.mist;
int risen = frame.tick * (one / 128);

// `share` has 8 bits.
ivec4 blend(ivec4 a, ivec4 b, int share) {
    return a + ((b - a) * share >> 8);
}

// A cell is light times density in red, green and blue, and then density: 16 bits each, with `mist_bits` of fraction.
// A row holds one cell and the one above it.
ivec4 up_column(int row, int share) {
    uvec4 words = uvec4(world_row(row));
    return blend(ivec4(words.x & 0xffffu, words.x >> 16, words.y & 0xffffu, words.y >> 16),
                 ivec4(words.z & 0xffffu, words.z >> 16, words.w & 0xffffu, words.w >> 16), share);
}

// `at` is in cells from the centre of the first. The outermost cells are empty.
ivec4 mist_at(ivec3 at) {
    ivec3 size = grid.size;
    at = clamp(at, ivec3(0), ((size - 1) << 16) - 1);
    ivec3 part = at >> 8 & 255;
    int address = world_map.mists + grid.address + ((at.x >> 16) * size.y + (at.y >> 16)) * size.z + (at.z >> 16);
    ivec4 sides[2];
    [[unroll]] for (int x = 0; x < 2; ++x) {
        int row = address + x * size.y * size.z;
        sides[x] = blend(up_column(row, part.z), up_column(row + size.z, part.z), part.y);
    }
    return blend(sides[0], sides[1], part.x) << (16 - mist_bits);
}

// Two noises that roll upwards. `at` is in cells from the world's corner.
ivec2 billows(ivec3 at) {
    const int period = 256;
    int rise = at.z - risen;
    return ivec2(tiled_noise(ivec2(at.x + (at.y >> 1), rise + (at.y >> 8) * 85), 30, period - 1),
                 tiled_noise(ivec2(2 * at.y - at.x, 2 * rise + (at.x >> 1)), 31, period - 1));
}

void main() {
    const int most_steps = 24;
    Path path = path_of_item();
    int billow = pass.billow;
    int swirl = billow / 3;
    // From here on, lengths are in cells.
    int per_voxel = (1 << 30) / grid.cell_size;
    Ray ray = Ray(mul_shift(path.first.origin, ivec3(per_voxel), 30), path.first.direction);
    ivec3 low = (grid.origin << 16) + one / 2;
    ivec3 enter;
    int leave;
    clip(ray, pace_of(ray), low, low + ((grid.size - 1) << 16), enter, leave);
    int near = max(largest_of(enter), 0);
    int way = max(min(leave, mul_shift(path.air, per_voxel, 30)), near) - near;
    int stride = max(way / most_steps, min(way, 2 * one / 3)) + 1;

    ivec3 light = ivec3(0);
    int clarity = one;
    int first = mul(stride, stratified(in_frame(item.pixel)));
    ivec3 at = point_at(ray, near + first);
    ivec3 pace = mul_shift(ray.direction, ivec3(stride), 30);
    for (int gone = first; gone < way; gone += stride) {
        ivec2 noise = billows(at);
        ivec4 mist = mist_at(at - low + dim(ivec3(noise.y, noise.x, noise.x - noise.y), swirl));
        int amount = dim(min(stride, 10 * one), max(one + dim(noise.x + noise.y, billow), 0));
        int depth = mul(mist.a, amount);
        int half_way = exp_negative(depth >> 1);
        // Dense steps would lose light to the midpoint rule, so they count as just dense enough to hide the rest.
        int counted = dim(amount, share_of(2 * one, max(depth, 2 * one)));
        light += mul(mist.rgb, dim(dim(counted, clarity), max(half_way, MILLI(450))));
        clarity = int(uint(clarity >> 1) * uint(square(half_way)) >> 15);
        at += pace;
    }
    int towards_sun = square(square(square(max(dot16(ray.direction >> fine_shift, sun_direction()), 0))));
    ivec4 before = get(mist_plane()) * int(pass.round != 0);
    put_words(mist_plane(), 0, in_front_of(before, ivec4(min(mul(light, one + towards_sun), 15 * one), one - clarity)),
              4);
}
