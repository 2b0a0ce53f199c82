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
    int along_x = ease(at.x & (one - 1));
    return lerp(lerp(signed_noise(ivec3(low, layer)), signed_noise(ivec3(high.x, low.y, layer)), along_x),
                lerp(signed_noise(ivec3(low.x, high.y, layer)), signed_noise(ivec3(high, layer)), along_x),
                ease(at.y & (one - 1)));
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
