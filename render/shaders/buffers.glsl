// The buffers of interface.glsl, as every kernel sees them.

#include "interface.glsl"

layout(local_size_x = 64) in;

// Software drivers run both sides of every branch, so what a scene lacks is compiled out.
layout(constant_id = 0) const bool has_instances = false;
// Walk voxel by voxel and try every instance: the oracle of the accelerated traversal.
layout(constant_id = 1) const bool plain_walk = false;

layout(push_constant) uniform Arguments { Pass pass; };
layout(std140, binding = binding_frame) uniform Frame { FrameData frame; };
layout(std430, binding = binding_shapes) readonly buffer Shapes { uint shapes[]; };
layout(std430, binding = binding_contents) readonly buffer Contents { uint contents[]; };
layout(std430, binding = binding_nodes) readonly buffer Nodes { TreeNode nodes[]; };
layout(std430, binding = binding_instances) readonly buffer Instances { PlacedModel instances[]; };
layout(std430, binding = binding_tone) readonly buffer Tone { int tone[]; };
layout(std430, binding = binding_pixels) buffer Pixels { int pixels[]; };
layout(std430, binding = binding_work) buffer Work { int work[]; };
