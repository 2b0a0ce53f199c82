#version 450
// Runs the integer operations that the other shaders rely on. render/gpu/known_answer.cpp works out the same.

layout(local_size_x = 16) in;
layout(push_constant) uniform Arguments { uint salt; };
// A word for each invocation, and then their sum.
layout(std430, binding = 1) buffer Words { uint words[]; };

void main() {
    uint index = gl_GlobalInvocationID.x;
    uint word = words[index];
    for (uint turn = 0u; turn < 2u + (index & 3u); ++turn) {
        uint high;
        uint low;
        umulExtended(word, salt, high, low);
        int signed_part = (int(low) >> 7) / int(index + 3u);
        word = (high ^ (low << 5)) + uint(signed_part) + low % (turn + 251u) + uint(findMSB(low | 1u));
    }
    words[index] = word;
    atomicAdd(words[gl_NumWorkGroups.x * 16u], word);
}
