// The sums that a band's pixels gather. A dispatch has at most one path for each pixel, so only particles need atomics.
//
// Light that takes a random ray to find is summed as if nothing were in the way. What the rays saw is summed apart, and
// resolve.comp smooths it over neighbouring pixels before it multiplies the two.

// The parts of plane_seen.
const int part_shade = 0;  // The first sample's plane, above the sum of occlusion.
const int part_seen = 1;   // Four bytes: rays that reached a lamp, and that tried; and the same for sunbeams.
const int part_depth = 2;  // The length of the first sample's way through air.

const int openness_bits = 8;
const int openness_sum_bits = 15;
const int seen_tried = 1 << 8;
const int seen_beam_shift = 16;

int brightest_sample = frame.light_limit - 1;

ivec3 to_film(ivec3 light) {
    return clamp(light >> (16 - light_bits), 0, brightest_sample);
}

void add_sums(int plane, ivec3 light, int last) {
    ivec4 added = ivec4(to_film(light), last);
    int count = pick(last != 0, 4, pick(largest_of(added.rgb) > 0, 3, 0));
    put_words(plane, 0, get_if(plane, count != 0) + added, count);
}

void add_light(int plane, ivec3 light) {
    add_sums(plane, light, 0);
}

// Light of any brightness in one word: nine bits of each colour, and a shift.
int packed_wide(ivec3 light) {
    light = max(light, 0);
    int shift = max(findMSB(largest_of(light) | 1) - 8, 0);
    return sum(min(light + (1 << shift >> 1) >> shift, 511) << ivec3(0, 9, 18)) | shift << 27;
}

ivec3 unpacked_wide(int word) {
    return (ivec3(word) >> ivec3(0, 9, 18) & 511) << (uint(word) >> 27);
}

// Light in one word: ten bits of each colour, and a shift.
int packed(ivec3 light) {
    light = min(light, tone_entries - 1);
    int code = max(findMSB(largest_of(light)) - 8, 0) >> 1;
    light >>= 2 * code;
    return light.r | light.g << 10 | light.b << 20 | code << 30;
}

ivec3 unpacked(int word) {
    return ((ivec3(word) >> ivec3(0, 10, 20)) & 1023) << 2 * (word >> 30 & 3);
}

bool is_corner_pass() {
    return pass.sample_index == pass.whole_samples;
}
// The plane that this sample adds to, in place of one of the first three.
int own_plane(int plane) {
    return plane + pick(is_corner_pass(), corner_planes, 0);
}

bool is_whole_pass() {
    return both(pass.sample_index < pass.whole_samples, pass.mirrored == 0);
}

// Light with `light_bits`, as sRGB bytes with red lowest.
int toned(ivec3 light) {
    light = world_map.tone + clamp(light, 0, tone_entries - 1);
    return int(world_word(light.r) | world_word(light.g) << 8 | world_word(light.b) << 16);
}
