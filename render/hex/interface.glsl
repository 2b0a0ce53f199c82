// What hex.comp and its host agree on. It is also compiled as C++.

// Two halves. A pass reads one and writes the other.
const int binding_bodies = 0;
const int binding_cells = 1;
const int binding_types = 2;
const int binding_reactions = 3;
const int binding_spells = 4;
// One word, which a round of merging sets if another is needed.
const int binding_unsettled = 5;
const int binding_count = 6;

const int pass_index = 0;
const int pass_react = 1;
const int pass_move = 2;
const int pass_merge = 3;
const int pass_settle = 4;

const int group_size = 64;
