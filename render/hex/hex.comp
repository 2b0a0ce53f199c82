// The passes of the hex system, one invocation for each body. A specialisation constant picks the pass.
#version 450

#include "interface.glsl"
#include "wide.glsl"

#define inline
#define constexpr const
#include "sim/systems/hex/plane_inl.hpp"

layout(local_size_x = group_size) in;
layout(constant_id = 0) const int pass = pass_index;

layout(push_constant) uniform Arguments {
    Constants constants;
    int source_half;
};
layout(std430, binding = binding_bodies) buffer Bodies {
    Body halves[];
};
layout(std430, binding = binding_cells) buffer Cells {
    int unsettled;
    int cells[];
};
layout(std430, binding = binding_rules) readonly buffer Rules {
    TypeRule types[type_count];
    Reaction reactions[];
};
layout(std430, binding = binding_spells) readonly buffer Spells {
    Spell spells[];
};

Body body_at(int slot) {
    return halves[source_half * constants.body_count + slot];
}

#include "sim/systems/hex/passes_inl.hpp"

void main() {
    const int slot = int(gl_GlobalInvocationID.x);
    if (slot >= constants.body_count) return;
    Body next = body_at(slot);
    if (pass == pass_index) {
        cells[index_of(next.object.at.cell, next.object.layer, constants.size)] = slot + 1;
        return;
    }
    if (pass == pass_react) next = reacted(slot);
    if (pass == pass_move) next = moved(slot);
    if (pass == pass_merge) next = merged(slot);
    if (pass == pass_settle) next = settled(slot);
    halves[(1 - source_half) * constants.body_count + slot] = next;
    if (next.unsettled != 0) atomicOr(unsettled, 1);
}
