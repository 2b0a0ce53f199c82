// 16.16 arithmetic from 32-bit integers. Directions of rays are 2.30.

const int one = 65536;
const int fine_shift = 14;  // From 2.30 to 16.16.
const int largest = 0x7fffffff;

// `?:`, `&&` and `||` compile to branches, and the time that SwiftShader takes to compile a loop doubles with each
// branch in it. These do not branch.
int pick(bool condition, int yes, int no) {
    return mix(no, yes, condition);
}
uint pick(bool condition, uint yes, uint no) {
    return mix(no, yes, condition);
}
ivec3 pick(bool condition, ivec3 yes, ivec3 no) {
    return mix(no, yes, bvec3(condition));
}
bool both(bool a, bool b) {
    return all(bvec2(a, b));
}
bool either(bool a, bool b) {
    return any(bvec2(a, b));
}

// a * b / 2^bits, rounded down, for bits from 1 to 31.
ivec3 mul_shift(ivec3 a, ivec3 b, int bits) {
    ivec3 high, low;
    imulExtended(a, b, high, low);
    return (high << (32 - bits)) | ivec3(uvec3(low) >> bits);
}

int mul_shift(int a, int b, int bits) {
    int high, low;
    imulExtended(a, b, high, low);
    return (high << (32 - bits)) | int(uint(low) >> bits);
}

int mul(int a, int b) {
    return mul_shift(a, b, 16);
}
ivec3 mul(ivec3 a, ivec3 b) {
    return mul_shift(a, b, 16);
}
ivec3 mul(ivec3 a, int b) {
    return mul_shift(a, ivec3(b), 16);
}

// A product in a third of the work, for colours: the share keeps 12 bits, and the result must be within 32 of 0.
int dim(int light, int share) {
    return (light >> 2) * (share >> 4) >> 10;
}
ivec3 dim(ivec3 light, ivec3 share) {
    return (light >> 2) * (share >> 4) >> 10;
}
ivec3 dim(ivec3 light, int share) {
    return dim(light, ivec3(share));
}
int fade(int a, int b, int share) {
    return a + dim(b - a, share);
}
ivec3 fade(ivec3 a, ivec3 b, int share) {
    return a + dim(b - a, share);
}

// A product that stops at the ends of the range.
ivec3 mul_saturating(ivec3 a, ivec3 b) {
    ivec3 high, low;
    imulExtended(a, b, high, low);
    return (clamp(high, -32767, 32766) << 16) | ivec3(uvec3(low) >> 16);
}

uint mul_high(uint a, uint b) {
    uint high, low;
    umulExtended(a, b, high, low);
    return high;
}

ivec3 mul_high(ivec3 a, ivec3 b) {
    ivec3 high, low;
    imulExtended(a, b, high, low);
    return high;
}

int sum(ivec3 v) {
    return v.x + v.y + v.z;
}
int smallest_of(ivec3 v) {
    return min(v.x, min(v.y, v.z));
}
int largest_of(ivec3 v) {
    return max(v.x, max(v.y, v.z));
}
int dot16(ivec3 a, ivec3 b) {
    return sum(mul(a, b));
}
// The same to 14 bits, for vectors of about length 1.
int cosine_of(ivec3 a, ivec3 b) {
    return sum((a >> 2) * (b >> 2)) >> 12;
}
int square(int x) {
    return mul(x, x);
}
int saturate(int x) {
    return clamp(x, 0, one);
}
int lerp(int a, int b, int share) {
    return a + mul(b - a, share);
}
ivec3 lerp(ivec3 a, ivec3 b, int share) {
    return a + mul(b - a, share);
}
// The square of a number within 2 of 0, to 14 bits.
int rough_square(int x) {
    return (x >> 2) * (x >> 2) >> 12;
}
int ease(int x) {
    return dim(rough_square(x), 3 * one - 2 * x);
}

// From 0 at `from` to 1 at `from + 1 / steepness`.
int ramp_up(int x, int from, int steepness) {
    return ease(saturate((x - from) * steepness));
}
int brightness_of(ivec3 light) {
    return (light.r + 2 * light.g + light.b) >> 2;
}

// A constant, in thousandths.
#define MILLI(n) ((n)*8192 / 125)

// 2^bits / value to 28 bits, or `largest` if that is less. `value` is not negative, and `bits` at least 31.
int reciprocal(int value, int bits) {
    int top = findMSB(max(value, 1));
    uint scaled = uint(max(value, 1)) << (31 - top);
    uint guess = (0xffffffffu / ((scaled >> 16) + 1u)) << 14;
    guess += mul_high(guess, (0x40000000u - mul_high(scaled, guess)) << 2);
    int shift = 31 + top - bits;
    return pick(shift < 0, largest, int(min(guess >> max(shift, 0), uint(largest))));
}

// part / whole within [0, 1], to about 14 bits. `whole` is positive.
int share_of(int part, int whole) {
    int shift = max(findMSB(whole) - 14, 0);
    return int((uint(clamp(part, 0, whole) >> shift) << 16) / uint(max(whole >> shift, 1)));
}

// The square root of a plain integer, to within one.
int root(int value) {
    uint x = uint(max(value, 1));
    int half_bits = (findMSB(x) + 1) >> 1;
    uint guess = ((1u << half_bits) + (x >> half_bits)) >> 1;
    guess = (guess + x / guess) >> 1;
    return int((guess + x / guess) >> 1);
}

// The square root of a number from 0 to 1.
int root16(int share) {
    return root(saturate(share) << 14) << 1;
}

// The 2.30 direction of a vector of any scale, whose parts are below 2^30.
ivec3 direction_of(ivec3 v) {
    ivec3 scaled = v << (29 - findMSB(max(largest_of(abs(v)), 1)));
    int size = root(sum(mul_shift(scaled, scaled, 31) >> 1));  // The length of `scaled`, over 2^16.
    ivec3 rough = mul_shift(scaled, ivec3(reciprocal(size, 43)), 29);
    // One step of Newton's method takes the length from 13 good bits to 25.
    return rough + mul_shift(rough, ivec3((1 << 30) - sum(mul_shift(rough, rough, 30))), 31);
}

// e^-x for x >= 0, within 0.0002: a cubic for the fraction of the power of two.
ivec3 exp_negative(ivec3 x) {
    const int log2_e = 94552;
    ivec3 power = ivec3(uvec3(clamp(x, 0, 16 * one) >> 2) * uint(log2_e >> 3) >> 11);
    ivec3 part = (power & (one - 1)) >> 1;
    ivec3 cubic = one - ((part * (45320 - ((part * (15148 - ((part * 2596) >> 15))) >> 15))) >> 15);
    return cubic >> (power >> 16);
}

int exp_negative(int x) {
    return exp_negative(ivec3(x)).x;
}

// The sine of an angle in turns, within 0.001: a parabola, corrected by its own square.
int sine(int turns) {
    int half_turn = turns & (one / 2 - 1);
    int parabola = (half_turn * (one / 2 - half_turn)) >> 12;
    int value = parabola - ((((parabola >> 1) * ((one - parabola) >> 1)) >> 14) * MILLI(225) >> 16);
    return pick((turns & (one / 2)) == 0, value, -value);
}

int cosine(int turns) {
    return sine(turns + one / 4);
}

// The point of the unit sphere at a height and an angle.
ivec3 on_sphere(int z, int turns) {
    int radius = root16(one - square(z));
    return ivec3(mul(radius, cosine(turns)), mul(radius, sine(turns)), z);
}

ivec3 reflected(ivec3 incoming, ivec3 normal, int cosine) {
    return incoming + ((normal >> 2) * (cosine >> 1) >> 12);
}

// Light in water at rest reflects 2 % head on. A little more keeps the sky visible in a pond seen from above.
int fresnel(int cosine) {
    const int head_on = MILLI(35);
    int away = one - saturate(cosine);
    return fade(head_on, one, rough_square(rough_square(away)));
}
