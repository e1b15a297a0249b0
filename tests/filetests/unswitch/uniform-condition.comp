// Each outcome gets a loop, and what the loops compute is joined after them.
// flags: --pass opt-levels/ssa --pass opt-levels/unswitch
// count: 2 OpLoopMerge
// count: 1 OpIMul
// count: 1 OpBitwiseXor
#version 450
layout(local_size_x = 4) in;
layout(binding = 0) buffer Data { uint data[]; };
layout(binding = 1) uniform Settings { uint mode; uint scale; };

void main() {
    bool multiplies = (mode & 1u) != 0u;
    uint sum = gl_LocalInvocationIndex, i;
    for (i = 0u; i < 6u; i++) {
        if (multiplies) sum *= data[i]; else sum ^= data[i];
        if (sum > 20u) break;
    }
    data[8u + gl_LocalInvocationIndex] = sum + i;
}
