// Two iterations would be more than the threshold.
// flags: --ssa-rewrite --loop-peeling --loop-peeling-threshold=20
// count: 1 OpLoopMerge
#version 450
layout(local_size_x = 4) in;
layout(binding = 0) buffer Data { uint data[64]; };
void main() {
    uint sum = gl_LocalInvocationIndex;
    for (int i = 0; i < 9; i++) { if (i < 2) sum *= 3u; else sum += data[8 + i]; }
    data[gl_LocalInvocationIndex] = sum;
}
