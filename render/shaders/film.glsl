// The sums that a band's pixels gather. A dispatch has at most one path for each pixel, so only particles need atomics.
//
// Light that takes a random ray to find is summed as if nothing were in the way. What the rays saw is summed apart, and
// resolve.comp smooths it over neighbouring pixels before it multiplies the two.

const int word_direct = 0;
const int word_ambient = 3;
const int word_lamps = 6;
const int word_albedo = 9;
const int word_bounce = 12;
const int word_veil = 15;  // The particles' light, and then how much they hide.
const int word_beam = 19;
const int word_tally = 20;    // Rays above samples.
const int word_shade = 21;    // The first sample's plane, above the sum of occlusion.
const int word_seen = 22;     // Four bytes: rays that reached a lamp, and that tried; and the same for sunbeams.
const int word_preview = 23;  // The first sample as a colour, for finding edges.
const int word_depth = 24;    // The length of the first sample's way through air.
const int word_clear = 25;    // How much of a background that is left out shows.

const int tally_sample_bits = 8;
const int openness_bits = 8;
const int openness_sum_bits = 15;
const int seen_tried = 1 << 8;
const int seen_beam_shift = 16;

// The pixel of this invocation, within the band. Eight invocations in a row cover a block of 4x2, as rays that run
// together on one SIMD unit should be alike.
ivec2 invocation_pixel() {
    int index = int(gl_LocalInvocationIndex);
    return ivec2(gl_WorkGroupID.xy) * tile_side +
           ivec2((index & 3) | (index >> 1 & 4), (index >> 2 & 1) | (index >> 3 & 6));
}

bool is_in_band(ivec2 pixel) {
    return pixel.x < frame.width && pixel.y < pass.rows;
}

// The address of a pixel's words; outside the band, that of the nearest one.
int pixel_address(ivec2 pixel) {
    pixel = clamp(pixel, ivec2(0), ivec2(frame.width, pass.rows) - 1);
    return (pixel.y * frame.width + pixel.x) * pixel_words;
}

ivec3 to_film(ivec3 light) {
    return clamp(light >> (16 - light_bits), 0, frame.light_limit - 1);
}

ivec3 sum_at(int address) {
    return ivec3(pixels[address], pixels[address + 1], pixels[address + 2]);
}

void add_light(int address, ivec3 light) {
    ivec3 total = sum_at(address) + to_film(light);
    pixels[address] = total.r;
    pixels[address + 1] = total.g;
    pixels[address + 2] = total.b;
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

bool is_whole_pass() {
    return both(pass.sample_index < pass.whole_samples, pass.mirrored == 0);
}

// Where this invocation's path is among the paths; negative if it has none.
int invocation_path() {
    int slot =
        int((gl_WorkGroupID.y * gl_NumWorkGroups.x + gl_WorkGroupID.x) * gl_WorkGroupSize.x + gl_LocalInvocationIndex);
    int queued = work[pick(pass.mirrored != 0, work_mirrors, work_edges) + queue_length];
    return pick(mix(slot < queued, is_in_band(invocation_pixel()), is_whole_pass()),
                slot + pass.mirrored * pass.capacity, -1);
}

// Makes room at the end of a queue. The order varies, and nothing depends on it.
int join_queue(int queue) {
    int place = atomicAdd(work[queue + queue_length], 1);
    atomicMax(work[queue], place / group_size + 1);
    return place;
}

int as_word(ivec2 pixel) {
    return pixel.y << 16 | pixel.x;
}
ivec2 as_pixel(int word) {
    return ivec2(word & 0xffff, word >> 16);
}
ivec2 in_frame(ivec2 pixel) {
    return pixel + ivec2(0, pass.first_row);
}

// Light with `light_bits`, as sRGB bytes with red lowest.
int toned(ivec3 light) {
    light = min(light, tone_entries - 1);
    return tone[light.r] | tone[light.g] << 8 | tone[light.b] << 16;
}
