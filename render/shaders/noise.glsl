// Patterns that are pure functions of a place.

uint hash(ivec3 cell) {
    uint bits = uint(cell.x) * 0x9e3779b1u + uint(cell.y) * 0x85ebca77u + uint(cell.z) * 0xc2b2ae3du;
    bits = (bits ^ (bits >> 15)) * 0x2c1b3c6du;
    bits = (bits ^ (bits >> 13)) * 0x297a2d39u;
    return bits ^ (bits >> 16);
}

// From -1 to 1.
int signed_noise(ivec3 cell) { return int(hash(cell)) >> 15; }

// From -1 to 1, and smooth between whole numbers. Each `layer` is another pattern.
int smooth_noise(ivec2 at, int layer) {
    ivec3 cell = ivec3(at >> 16, layer);
    int along_x = ease(at.x & (one - 1));
    return lerp(lerp(signed_noise(cell), signed_noise(cell + ivec3(1, 0, 0)), along_x),
                lerp(signed_noise(cell + ivec3(0, 1, 0)), signed_noise(cell + ivec3(1, 1, 0)), along_x),
                ease(at.y & (one - 1)));
}
