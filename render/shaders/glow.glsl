// The glow around bright things. A coarse grid over the whole frame sums their light, and is then blurred. The buffer
// holds two such grids, for the blur to go from one to the other and back.

layout(std430, binding = binding_glow) buffer Glow { int glow[]; };

int glow_address(ivec2 cell, int grid) {
    cell = clamp(cell, ivec2(0), ivec2(frame.glow_width, frame.glow_height) - 1);
    return 3 * ((grid * frame.glow_height + cell.y) * frame.glow_width + cell.x);
}

ivec3 glow_at(ivec2 cell, int grid) {
    int address = glow_address(cell, grid);
    return ivec3(glow[address], glow[address + 1], glow[address + 2]);
}
