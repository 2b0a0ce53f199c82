// Reading a brick map (render/scene/volume.hpp).

bool is_inside(VolumeRef volume, ivec3 cell) {
    return all(lessThan(uvec3(cell), uvec3(volume.size)));
}

// The address of the two words, shape and content, of the brick that holds a cell inside the volume.
int brick_address(VolumeRef volume, ivec3 cell) {
    ivec3 bricks = (volume.size + 7) >> 3;
    ivec3 brick = cell >> 3;
    return volume.directory + brick.x * (2 * bricks.y * bricks.z) + brick.y * (2 * bricks.z) + 2 * brick.z;
}

int place_in_brick(ivec3 cell) {
    return (cell.x & 7) << 6 | (cell.y & 7) << 3 | (cell.z & 7);
}

// The label of a cell, and the side of the block around it that has the same kind, less one. Outside is empty.
int label_at(VolumeRef volume, ivec3 cell, out ivec3 block_mask) {
    bool inside = is_inside(volume, cell);
    uint shape = shape_word(pick(inside, brick_address(volume, cell), 0));
    bool mixed = shape >= uint(label_limit);
    int place = place_in_brick(cell);
    uint labels = shape_word(pick(mixed, int(shape) + (place >> 2), 0));
    int label = int(pick(mixed, labels >> ((place & 3) << 3), shape));
    block_mask = (ivec3(pick(mixed, 1, 8)) << ((ivec3(label) >> ivec3(2, 4, 6)) & 3)) - 1;
    return label & (label_limit - 1);
}

int kind_at(VolumeRef volume, ivec3 cell) {
    ivec3 block_mask;
    return label_at(volume, cell, block_mask) & 3;
}

// The address in `contents` of the record of a cell that is not empty.
int record_address(VolumeRef volume, ivec3 cell, int record_words) {
    uint content = shape_word(brick_address(volume, cell) + 1);
    int indices = int(content >> width_code_bits);
    int width = (1 << (content & 7u)) >> 1;
    int first_bit = place_in_brick(cell) * width;
    int index = int(content_word(indices + (first_bit >> 5)) >> (first_bit & 31)) & ((1 << width) - 1);
    return indices + 16 * width + index * record_words;
}

// The height at which rain lands in a column, and how wet it is there. Outside the world it lands on the floor.
ivec2 cover_at(ivec2 column) {
    bool known = both(frame.cover != 0, is_inside(frame.terrain, ivec3(column, 0)));
    uint word = content_word(pick(known, frame.cover + column.y * frame.terrain.size.x + column.x, 0));
    return ivec2(word & 0xffffu, word >> 16);
}
