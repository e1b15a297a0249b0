// Four copies share one test, wherever in a round the loop ends.
// flags: --pass opt-levels/ssa --pass opt-levels/unroll-partly
// count: 3 OpLoopMerge
// count: 3 OpBranchConditional
// count: 12 OpIMul
#version 450
layout(binding = 0) buffer Data { uint data[]; };

void main() {
    uint sum = 0u, k = 0u;
    for (uint i = 0u; i < 12u; i++) sum = sum * 3u + data[i];
    for (uint i = 0u; i < 15u; i++) sum = sum * 5u + data[i];
    do sum = sum * 7u + data[k]; while (++k < 10u);
    data[0] = sum + k;
}
