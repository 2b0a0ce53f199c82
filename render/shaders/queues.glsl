// Which pixel an invocation works on, and that pixel's rows in the planes.
//
// A kernel takes either every pixel of the band or those of a queue, and puts into queues those that need more work.
// The order in a queue varies, and nothing depends on it. An invocation that is left over repeats the work of another,
// and writes nothing.

// Eight invocations in a row cover a block of 2x4, as rays that run together on one SIMD unit should be alike.
ivec2 invocation_cell() {
    int index = int(gl_LocalInvocationIndex);
    return ivec2(gl_WorkGroupID.xy) * tile_side + ivec2((index & 1) | (index >> 3 & 6), index >> 1 & 7);
}

ivec2 band_size = ivec2(frame.width, pass.rows);
ivec2 band_corner = ivec2(0, pass.first_row);

bool is_in_band(ivec2 pixel) {
    return all(lessThan(uvec2(pixel), uvec2(band_size)));
}
ivec2 in_frame(ivec2 pixel) {
    return pixel + band_corner;
}

// Slots go column by column through strips of eight rows, so that a tile's lie together in memory. Outside the band, it
// is that of the nearest pixel.
int slot_of(ivec2 pixel) {
    pixel = clamp(pixel, ivec2(0), band_size - 1);
    int top = pixel.y & -tile_side;
    return top * band_size.x + pixel.x * min(band_size.y - top, tile_side) + pixel.y - top;
}

int header_of(int queue) {
    return scratch_map.headers + header_words * int(uint(queue) / uint(list_count));
}
int list_of(int queue) {
    return scratch_map.lists + scratch_map.slots * (queue & list_count - 1);
}

struct Item {
    ivec2 pixel;  // Within the band.
    int slot;
    bool is_real;
};

Item item_of_invocation() {
    int queue = max(pass.source, 0);
    int queued = scratch[header_of(queue) + queue_length];
    int index = int(gl_GlobalInvocationID.x);
    int word = scratch_word(list_of(queue) + max(min(index, queued - 1), 0));
    bool takes_all = pass.source == every_pixel;
    ivec2 pixel = mix(ivec2(word & 0xffff, word >> 16), invocation_cell(), bvec2(takes_all));
    return Item(pixel, slot_of(pixel), mix(index < queued, is_in_band(pixel), takes_all));
}

Item item = item_of_invocation();

// Joins those of the pass's queues whose bits are set.
void join_queues(int bits) {
    ivec4 first = ivec4(pass.queues[0], pass.queues[1], pass.queues[2], pass.queues[3]);
    int last = pass.queues[4];
    bits = pick(item.is_real, bits, 0);
    do {
        int bit = bits & -bits;
        int queue =
            pick(bit < 4, pick(bit == 1, first.x, first.y), pick(bit == 4, first.z, pick(bit == 8, first.w, last)));
        if (bit != 0) {
            int place = atomicAdd(scratch[header_of(queue) + queue_length], 1);
            if ((place & (group_size - 1)) == 0) atomicAdd(scratch[header_of(queue)], 1);
            scratch[list_of(queue) + place] = item.pixel.y << 16 | item.pixel.x;
        }
        bits -= bit;
    } while (bits != 0);
}

int queue_bit(int index, bool wanted) {
    return pick(wanted, 1 << index, 0);
}

int row_address(int plane, int slot) {
    return scratch_map.planes + plane * scratch_map.slots + slot;
}
ivec4 row_at(int plane, int slot) {
    return scratch_row(row_address(plane, slot));
}
int word_at(int plane, int slot, int part) {
    return row_at(plane, slot)[part];
}

// Those below are of this invocation's pixel. A kernel never reads back what it has written.
ivec4 get(int plane) {
    return row_at(plane, item.slot);
}
// Anything unless it is `wanted`, which spares the cache.
ivec4 get_if(int plane, bool wanted) {
    return row_at(plane, pick(wanted, item.slot, 0));
}
int get_word(int plane, int part) {
    return word_at(plane, item.slot, part);
}

void put_words(int plane, int first_part, ivec4 words, int count) {
    store_words(4 * row_address(plane, item.slot) + first_part, words, pick(item.is_real, count, 0));
}

void put(int plane, ivec3 vector, int last, bool wanted) {
    put_words(plane, 0, ivec4(vector, last), 4 * int(wanted));
}
void put(int plane, ivec3 vector, bool wanted) {
    put_words(plane, 0, ivec4(vector, 0), 3 * int(wanted));
}

void put_word(int plane, int part, int word, bool wanted) {
    int address = 4 * row_address(plane, item.slot) + part;
    if (both(wanted, item.is_real)) scratch[address] = word;
}
