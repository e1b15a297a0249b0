// Identities, swizzles and casts collapse.
// count: 0 OpIMul
// count: 0 OpUDiv
// count: 0 OpBitwiseXor
// count: 0 OpFMul
// count: 0 OpVectorShuffle
// count: 1 OpIAdd
// check: OpShiftRightLogical %uint {{%\w+}} %uint_3
// check: OpIAdd %uint {{%\w+}} %uint_7
// input: 0 80 5 9
// expect: 0 10 12 9
// flags: --pass opt-levels/ssa --pass opt-levels/simplify
#version 450
layout(binding = 0) buffer Data { uint a, b, c; float f; vec4 v; };
void main() {
    a = a * 1u / 8u;
    b = (b + 3u) + 4u;
    c = uint(int(c ^ 0u));
    f = -(-(f * 1.0));
    vec4 reversed = v.wzyx * 1.0;
    v = reversed.wzyx + vec4(f);
}
