// What sim/systems/hex/plane.hpp does in 64 bits, with the same results, from pairs of 32-bit words. Nothing here branches.

#define Int2 ivec2

// Restoring division of the 64-bit product, a bit a turn. The quotient fits 31 bits.
Int2 scaled(Int2 vector, int numerator, int denominator) {
    const uvec2 divisor = uvec2(denominator);
    uvec2 rest, bits, carry;
    umulExtended(uvec2(abs(vector)), uvec2(abs(numerator)), rest, bits);
    bits = uaddCarry(bits, divisor >> 1, carry);
    rest += carry;
    for (int turn = 0; turn < 32; ++turn) {
        rest = rest << 1 | bits >> 31;
        const uvec2 fits = uvec2(greaterThanEqual(rest, divisor));
        rest -= fits * divisor;
        bits = bits << 1 | fits;
    }
    return Int2(bits) * sign(vector) * sign(numerator);
}

int scaled(int value, int numerator, int denominator) {
    return scaled(Int2(value, 0), numerator, denominator).x;
}

// The low word, then the high one.
uvec2 squared_length(Int2 vector) {
    uvec2 high, low;
    uint carry;
    umulExtended(uvec2(abs(vector)), uvec2(abs(vector)), high, low);
    const uint sum = uaddCarry(low.x, low.y, carry);
    return uvec2(sum, high.x + high.y + carry);
}

int compare_wide(uvec2 a, uvec2 b) {
    const ivec2 order = ivec2(greaterThan(a, b)) - ivec2(lessThan(a, b));
    return sign(2 * order.y + order.x);
}

int compare_lengths(Int2 a, Int2 b) {
    return compare_wide(squared_length(a), squared_length(b));
}

int length_of(Int2 vector) {
    const uvec2 target = squared_length(vector);
    int root = 0;
    for (int bit = 30; bit >= 0; --bit) {
        root |= int(compare_wide(squared_length(Int2(root | 1 << bit, 0)), target) <= 0) << bit;
    }
    return root;
}
