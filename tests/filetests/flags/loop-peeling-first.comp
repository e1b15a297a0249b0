// Neither of the two loops has the choice.
// flags: --ssa-rewrite --loop-peeling
// count: 2 OpLoopMerge
// count: 0 OpSelectionMerge
#version 450
layout(local_size_x = 4) in;
layout(binding = 0) buffer Data { uint data[64]; };
void main() {
    uint sum = gl_LocalInvocationIndex;
    for (int i = 0; i < 9; i++) { if (i == 0) sum *= 3u; else sum += data[8 + i]; }
    data[gl_LocalInvocationIndex] = sum;
}
