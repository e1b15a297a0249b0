// Each copy keeps its own break and continue.
// flags: --pass opt-levels/ssa --pass opt-levels/unroll-partly:factor=2
// count: 1 OpLoopMerge
// count: 2 OpIMul
#version 450
layout(binding = 0) buffer Data { uint data[]; };

void main() {
    uint sum = 0u, i;
    for (i = 0u; i < 13u; i++) {
        if ((data[i] & 1u) == 0u) continue;
        if (sum > 500u) break;
        sum = sum * 3u + data[i];
    }
    data[0] = sum + i;
}
