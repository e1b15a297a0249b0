// These look like identities, but fail for -0, infinities or NaN, or round differently.
// count: 3 OpFAdd
// count: 1 OpFMul
// count: 1 OpFSub
// count: 2 OpFDiv
// count: 1 OpFOrdEqual
// flags: --pass opt-levels/ssa --pass opt-levels/simplify
#version 450
layout(binding = 0) buffer Data { float x, results[7]; };
void main() {
    float v = x;
    results[0] = v + 0.0;
    results[1] = v * 0.0;
    results[2] = v - v;
    results[3] = v / v;
    results[4] = v / 3.0;
    results[5] = (v + 0.1) + 0.2;
    results[6] = float(v == v);
}
