// A constant that is out of range is clamped too.
// flags: --ssa-rewrite --graphics-robust-access
// run: no
// check: OpAccessChain {{.*}} %int_0 %int_3
#version 450
layout(binding = 0) buffer Data { uint values[4]; };
void main() { int before = -1; values[before] = 1u; }
