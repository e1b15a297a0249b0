// A call with a constant argument leaves one multiplication.
// check: [[product:%\w+]] = OpIMul %uint {{.*}}%uint_7
// check: OpStore {{%\w+}} [[product]]
// count: 0 OpFunctionCall
// input: 0 6
// expect: 0 42
#version 450
layout(binding = 0) buffer Data { uint value; };

uint next(uint n) { return n + 1u; }

void main() {
    uint factor = next(6u);
    value *= factor;
}
