// Negative or wrapping counters settle nothing, and a break hides the last value.
// flags: --pass opt-levels/ssa --pass opt-levels/simplify-induction
// count: 1 OpSDiv
// count: 1 OpUGreaterThan
// count: 1 OpSGreaterThan
// count: 0 OpStore {{%\w+}} %uint_8
#version 450
layout(binding = 0) buffer Data { uint data[]; };

void main() {
    for (int i = -5; i < 5; i++) data[i + 5] += uint(i / 4) + uint(uint(i) > 100u);
    for (int i = 0x7ffffffe; i != -0x7ffffffe; i++) data[10] += uint(i > 0);
    uint k = 0u;
    for (; k < 8u; k++) if (data[k + 16u] == 2u) break;
    data[11] = k;
}
