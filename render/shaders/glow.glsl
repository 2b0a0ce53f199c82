// The glow around bright things. A coarse grid over the whole frame sums their light, and is then blurred. There are
// two such grids, for the blur to go from one to the other and back. A cell is a row.

ivec2 glow_size = ivec2(frame.glow_width, frame.glow_height);

int glow_address(ivec2 cell, int grid) {
    cell = max(min(cell, glow_size - 1), 0);
    return scratch_map.glow + 4 * ((grid * glow_size.y + cell.y) * glow_size.x + cell.x);
}

ivec3 glow_at(ivec2 cell, int grid) {
    return scratch_row(glow_address(cell, grid) >> 2).rgb;
}
