// The light of the lamps on a surface, as if nothing were in the way.

// 1 / sqrt(x) within 0.2 %, for a number of at least 1 with 12 fraction bits: a cubic, scaled by a power of two.
int inverse_root(int x) {
    int pairs = findMSB(x) - 12 >> 1;
    int m = x >> 2 * pairs;
    int upper = m >> 13;
    m = (m >> upper) - 4096;
    int cubic = one - (m * (31000 - (m * (16900 - (m * 5100 >> 12)) >> 12)) >> 12);
    return pick(upper != 0, cubic * 2896 >> 12, cubic) >> pairs;
}

// `wrap` is the share of light that counts from any side.
ivec3 light_from(LampRow lamp, ivec3 position, ivec3 normal, int wrap) {
    // In radii with 8 fraction bits, and softened by one: a lamp is a ball of light.
    ivec3 way = clamp(clamp(lamp.position - position >> 10, -4096 << 6, 4096 << 6) * (lamp.inverse_radius >> 4) >> 10,
                      -64 << 8, 64 << 8);
    int nearness = inverse_root(4096 + (sum(way * way) >> 4));
    int facing = ((sum(way * (normal >> 8)) >> 8) + 128) * nearness >> 8;
    int share = (fade(saturate(facing), one, wrap) >> 4) * (nearness >> 2) >> 12;
    return ivec3(uvec3(lamp.light >> 6) * uint(share * (nearness >> 1) >> 13) >> 10);
}

// Also picks one of them, by its share of the light.
ivec3 lamplight_at(Surface surface, int wrap, out int chosen) {
    const int golden = 40503;
    int count = frame.lamp_count;
    int dice = stratified(in_frame(item.pixel));
    ivec3 light = ivec3(0);
    chosen = 0;
    int index = 0;
    do {
        ivec3 own = light_from(lamp_at(index), surface.position, surface.normal, wrap);
        light += own;
        // It takes the place of the one chosen so far by its share of the light so far.
        chosen = pick((light.r + light.g >> 4) * (dice >> 10) >> 2 < own.r + own.g, index, chosen);
        dice = 5 * dice + golden & (one - 1);
    } while (++index < count);
    return pick(count > 0, light, ivec3(0));
}
