// The buffers of interface.glsl, as every kernel sees them.

#include "interface.glsl"

layout(local_size_x = 64) in;

layout(constant_id = 0) const int features = 0;
// Walk voxel by voxel and try every instance: the oracle of the accelerated traversal.
const bool plain_walk = (features & feature_plain_walk) != 0;
const bool has_instances = (features & feature_instances) != 0;
const bool has_foliage = (features & feature_foliage) != 0;
const bool has_ramps = (features & feature_ramps) != 0;
const bool has_glass = (features & feature_glass) != 0;
const bool has_forms = (features & (feature_foliage | feature_ramps | feature_glass)) != 0;
const bool has_water = (features & feature_water) != 0;
const bool has_weather = (features & feature_weather) != 0;
const bool has_lamps = (features & feature_lamps) != 0;
const bool has_bounce = (features & feature_bounce) != 0;
const bool has_style = (features & feature_style) != 0;
const bool has_overlay = (features & feature_overlay) != 0;
const bool has_glow = (features & feature_glow) != 0;
const bool is_linear = (features & feature_linear) != 0;
const bool has_particles = (features & feature_particles) != 0;

layout(push_constant) uniform Arguments {
    Pass pass;
};
layout(std140, binding = binding_frame) uniform Frame {
    FrameData frame;
};
layout(std430, binding = binding_shapes) readonly buffer Shapes {
    uint shapes[];
};
layout(std430, binding = binding_contents) readonly buffer Contents {
    uint contents[];
};
layout(std430, binding = binding_nodes) readonly buffer Nodes {
    TreeNode nodes[];
};
layout(std430, binding = binding_instances) readonly buffer Instances {
    PlacedModel instances[];
};
layout(std430, binding = binding_tone) readonly buffer Tone {
    int tone[];
};
layout(std430, binding = binding_pixels) buffer Pixels {
    int pixels[];
};
layout(std430, binding = binding_work) buffer Work {
    int work[];
};
layout(std430, binding = binding_paths) buffer Paths {
    PathRecord paths[];
};

// lavapipe reads a storage buffer in a loop over its lanes, and texels all at once. Devices may address fewer texels.
const bool by_texels = (features & feature_texels) != 0;
layout(binding = binding_count + binding_shapes) uniform utextureBuffer shape_texels;
layout(binding = binding_count + binding_contents) uniform utextureBuffer content_texels;
layout(binding = binding_count + binding_nodes) uniform utextureBuffer node_texels;

uint shape_word(int address) {
    return by_texels ? texelFetch(shape_texels, address).x : shapes[address];
}
uint content_word(int address) {
    return by_texels ? texelFetch(content_texels, address).x : contents[address];
}

TreeNode node_at(int index) {
    if (!by_texels) return nodes[index];
    ivec4 low = ivec4(texelFetch(node_texels, 2 * index));
    ivec4 high = ivec4(texelFetch(node_texels, 2 * index + 1));
    return TreeNode(low.xyz, low.w, high.xyz, high.w);
}
