// Two counters become one, the last value is known, and the range settles a comparison and a division.
// flags: --pass opt-levels/ssa --pass opt-levels/simplify-induction
// count: 1 OpPhi
// count: 0 OpSDiv
// count: 0 OpSGreaterThan
// check: OpBitcast %uint %int_13
#version 450
layout(binding = 0) buffer Data { uint data[]; };

void main() {
    int j = 5;
    for (int i = 0; i < 8; i++, j++) data[i] += uint(j / 4) + uint(i > 20);
    data[9] = uint(j);
}
