// The buffers of interface.glsl, as every kernel sees them.
//
// Each kernel is built twice. With BY_TEXELS it reads the buffers as texels, which lavapipe does for all lanes at once,
// where it reads storage in a loop over them.

#extension GL_EXT_control_flow_attributes : require

#include "interface.glsl"

layout(local_size_x = 64) in;

layout(constant_id = 0) const int features = 0;
// Walk voxel by voxel and try every instance: the oracle of the accelerated traversal.
const bool plain_walk = (features & feature_plain_walk) != 0;
const bool has_forms = (features & feature_forms) != 0;
const bool has_ramps = (features & feature_ramps) != 0;
const bool has_water = (features & feature_water) != 0;
const bool has_weather = (features & feature_weather) != 0;
const bool has_bounce = (features & feature_bounce) != 0;
const bool has_style = (features & feature_style) != 0;
const bool has_overlay = (features & feature_overlay) != 0;
const bool is_linear = (features & feature_linear) != 0;
const bool is_enclosed = (features & feature_enclosed) != 0;
const bool traces_legs = (features & feature_legs) != 0;
const bool traces_sunward = (features & feature_sunward) != 0;
const bool is_paged = (features & feature_paged) != 0;

layout(push_constant) uniform Arguments {
    Pass pass;
};
layout(std140, binding = binding_frame) uniform Frame {
    FrameData frame;
};
layout(std430, binding = binding_scratch) buffer Scratch {
    int scratch[];
};

// lavapipe reads a uniform at once outside all branches and loops, and lane by lane within them. So what those need is
// first copied to a variable, here and in the other files.
WorldMap world_map = frame.world_map;
ScratchMap scratch_map = frame.scratch_map;

#ifdef BY_TEXELS

layout(binding = binding_count + binding_scratch) uniform utextureBuffer scratch_rows;
layout(binding = binding_count + binding_world) uniform utextureBuffer world_rows;

ivec4 scratch_row(int row) {
    return ivec4(texelFetch(scratch_rows, row));
}
ivec4 world_row(int row) {
    return ivec4(texelFetch(world_rows, row));
}

#else

layout(std430, binding = binding_scratch) readonly buffer ScratchRows {
    ivec4 scratch_rows[];
};
layout(std430, binding = binding_world) readonly buffer FirstPage {
    ivec4 first_page[];
};
layout(std430, binding = 2 * binding_count) readonly buffer SecondPage {
    ivec4 second_page[];
};
layout(std430, binding = 2 * binding_count + 1) readonly buffer ThirdPage {
    ivec4 third_page[];
};

ivec4 scratch_row(int row) {
    return scratch_rows[row];
}

// It has no branch, not even on `is_paged`: see "Drivers" in docs/renderer.md. A page that does not hold the row is
// asked for its first.
ivec4 world_row(int row) {
    int page_rows = world_map.page_words >> 2;
    bvec2 beyond = bvec2(ivec2(greaterThanEqual(ivec2(row), ivec2(1, 2) * page_rows)) * int(is_paged));
    ivec4 first = first_page[mix(row, 0, beyond.x)];
    ivec4 second = second_page[mix(0, row - page_rows, beyond.x != beyond.y)];
    ivec4 third = third_page[mix(0, row - 2 * page_rows, beyond.y)];
    return mix(first, mix(mix(first, second, bvec4(beyond.x)), third, bvec4(beyond.y)), bvec4(is_paged));
}

#endif

// Texels of one word would be read by the processor's gather, which on many takes longer than eight whole rows.
int word_of(ivec4 row, int address) {
    ivec2 pair = mix(row.xy, row.zw, bvec2((address & 2) != 0));
    return mix(pair.x, pair.y, (address & 1) != 0);
}

int scratch_word(int address) {
    return word_of(scratch_row(address >> 2), address);
}
uint world_word(int address) {
    return uint(word_of(world_row(address >> 2), address));
}

uint shape_word(int address) {
    return world_word(address);
}
uint content_word(int address) {
    return world_word(world_map.contents + address);
}

// Writes the first `count` words of a row, if that is more than none. As a loop it is compiled once, and costs little
// when no lane writes.
void store_words(int address, ivec4 row, int count) {
    int end = address + count;
    [[dont_unroll]] do {
        if (address < end) scratch[address] = row.x;
        row = row.yzwx;
    }
    while (++address < end)
        ;
}
