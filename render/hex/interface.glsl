// What hex.comp and its host agree on. It is also compiled as C++.

// Vulkan guarantees four storage buffers. This has two halves: a pass reads one and writes the other.
const int binding_bodies = 0;
// One word, which a round of merging sets if another is needed; then the cells.
const int binding_cells = 1;
// The types, and then the reactions.
const int binding_rules = 2;
const int binding_spells = 3;
const int binding_count = 4;

const int pass_index = 0;
const int pass_react = 1;
const int pass_move = 2;
const int pass_merge = 3;
const int pass_settle = 4;

const int group_size = 64;
