// A constant argument moves in and a constant result out. A call with an effect stays, and a harmless one goes.
// count: 1 OpFunctionParameter
// count: 3 OpFunctionCall
// never: OpFunctionCall %uint %harmless
// keep: OpIMul %uint %\w+ %uint_3
// input: 0 2 0 0
// expect: 0 18 7 1
// flags: --pass opt-levels/propagate-arguments
#version 450
layout(binding = 0) buffer Data { uint a, b, calls; };
uint scale(const uint x, const uint factor, const uint unused) { return x * factor; }
uint counted() { calls++; return 7u; }
uint harmless() { return a + 1u; }
void main() {
    a = scale(scale(a, 3u, b), 3u, a);
    b = counted();
    harmless();
}
