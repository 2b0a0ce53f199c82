// Patterns that are pure functions of a place.

uint hash(ivec3 cell) {
    uint bits = uint(cell.x) * 0x9e3779b1u + uint(cell.y) * 0x85ebca77u + uint(cell.z) * 0xc2b2ae3du;
    bits = (bits ^ (bits >> 15)) * 0x2c1b3c6du;
    bits = (bits ^ (bits >> 13)) * 0x297a2d39u;
    return bits ^ (bits >> 16);
}

// From -1 to 1.
int signed_noise(ivec3 cell) {
    return int(hash(cell)) >> 15;
}

// Three numbers from -1 to 1.
ivec3 scattered(uint bits) {
    return ivec3(bits << 22, bits << 12, bits << 2) >> 22 << 7;
}

// From -1 to 1, and smooth between whole numbers. Each `layer` is another pattern, which repeats after `mask` + 1.
int tiled_noise(ivec2 at, int layer, int mask) {
    ivec2 low = (at >> 16) & mask;
    ivec2 high = (low + 1) & mask;
    // With 13 bits, each product fits a word.
    ivec2 part = at >> 3 & 8191;
    part = (part * part >> 11) * (3 * 8192 - 2 * part) >> 15;
    ivec2 west = ivec2(signed_noise(ivec3(low, layer)), signed_noise(ivec3(low.x, high.y, layer)));
    ivec2 east = ivec2(signed_noise(ivec3(high.x, low.y, layer)), signed_noise(ivec3(high, layer)));
    ivec2 sides = west + ((east - west) * part.x >> 13);
    return sides.x + ((sides.y - sides.x) * part.y >> 13);
}

int smooth_noise(ivec2 at, int layer) {
    return tiled_noise(at, layer, -1);
}

// Any sixteen pixels in a square have each number from 0 to 15 once, and neighbours are far apart.
int turn_in_square(ivec2 pixel) {
    ivec2 mixed = ivec2(pixel.x ^ pixel.y, pixel.y);
    return (mixed.x & 1) << 3 | (mixed.y & 1) << 2 | (mixed.x & 2) | (mixed.y & 2) >> 1;
}

// From 0 to 1: a square of pixels shares the range out evenly, and so do the samples of one pixel.
int stratified(ivec2 pixel) {
    return ((turn_in_square(pixel) << 12) + one / 32 + pass.sequence * 40503) & (one - 1);
}

// Sixteen pixels in a square share out a spiral on the unit sphere, which turns from pass to pass.
ivec3 spiral_point(ivec2 pixel) {
    const int golden = 40503;
    int index = (turn_in_square(pixel) + 7 * pass.sequence) & 15;
    int z = one - ((index << 16 | ((one / 2 + pass.sequence * 49472) & (one - 1))) >> 3);
    return on_sphere(z, index * golden + pass.sequence * 37345);
}
