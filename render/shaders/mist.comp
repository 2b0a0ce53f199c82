#version 450
// Marches a path's first leg through one mist, whose cells the host has lit.

#include "common.glsl"
#include "sky.glsl"

// Light times density in red, green and blue, and then density: 16 bits each, with `mist_bits` of fraction.
layout(std430, binding = binding_mists) readonly buffer Mists { uvec2 mist_cells[]; };

ivec4 mist_cell(int address) {
    uvec2 words = mist_cells[address];
    return ivec4(words.x & 0xffffu, words.x >> 16, words.y & 0xffffu, words.y >> 16);
}

// `share` has 8 bits.
ivec4 blend(ivec4 a, ivec4 b, int share) { return a + ((b - a) * share >> 8); }

// `at` is in cells from the centre of the first. The outermost cells are empty.
ivec4 mist_at(ivec3 at) {
    ivec3 size = pass.mist.size;
    at = clamp(at, ivec3(0), ((size - 1) << 16) - 1);
    ivec3 part = at >> 8 & 255;
    int address = pass.mist.address + ((at.x >> 16) * size.y + (at.y >> 16)) * size.z + (at.z >> 16);
    ivec4 sides[2];
    for (int x = 0; x < 2; ++x) {
        int row = address + x * size.y * size.z;
        sides[x] = blend(blend(mist_cell(row), mist_cell(row + 1), part.z),
                         blend(mist_cell(row + size.z), mist_cell(row + size.z + 1), part.z), part.y);
    }
    return blend(sides[0], sides[1], part.x) << (16 - mist_bits);
}

// Two noises that roll upwards. `at` is in cells from the world's corner.
ivec2 billows(ivec3 at) {
    const int period = 256;
    int rise = at.z - frame.tick * (one / 128);
    return ivec2(tiled_noise(ivec2(at.x + at.y / 2, rise + at.y / 3), 30, period - 1),
                 tiled_noise(ivec2(2 * at.y - at.x, 2 * rise + at.x / 2), 31, period - 1));
}

void main() {
    const int most_steps = 24;
    int slot = invocation_path();
    if (slot < 0) return;
    ivec2 pixel = as_pixel(paths[slot].pixel);
    // From here on, lengths are in cells.
    int per_voxel = (1 << 30) / pass.mist.cell_size;
    Ray ray = Ray(mul_shift(paths[slot].origin, ivec3(per_voxel), 30), paths[slot].direction);
    ivec3 low = (pass.mist.origin << 16) + one / 2;
    ivec3 enter;
    int leave;
    clip(ray, pace_of(ray), low, low + ((pass.mist.size - 1) << 16), enter, leave);
    int near = max(largest_of(enter), 0);
    int way = max(min(leave, mul_shift(paths[slot].air, per_voxel, 30)), near) - near;
    int stride = max(way / most_steps, min(way, 2 * one / 3)) + 1;

    ivec3 light = ivec3(0);
    int clarity = one;
    for (int gone = mul(stride, stratified(in_frame(pixel))); gone < way; gone += stride) {
        ivec3 at = point_at(ray, near + gone);
        ivec2 noise = billows(at);
        ivec4 mist = mist_at(at - low + mul(ivec3(noise.y, noise.x, noise.x - noise.y), pass.billow / 3));
        int amount = mul(min(stride, 16 * one), max(one + mul(noise.x + noise.y, pass.billow), 0));
        int half_way = exp_negative(mul(mist.a, amount) / 2);
        // Dense steps would lose light to the midpoint rule, so they count as just dense enough to hide the rest.
        int counted = mul(amount, share_of(2 * one, max(mul(mist.a, amount), 2 * one)));
        light += mul(mist.rgb, mul(mul(clarity, counted), max(half_way, MILLI(450))));
        clarity = mul(clarity, square(half_way));
    }
    int towards_sun = square(square(square(max(dot16(ray.direction >> fine_shift, sun_direction()), 0))));
    add_light(pixel_address(pixel) + word_direct, mul(light, mul(paths[slot].clarity, one + towards_sun)));
    paths[slot].clarity = mul(paths[slot].clarity, clarity);
}
