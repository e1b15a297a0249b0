// Arithmetic, a uniform load and a division that surely runs move before the loop.
// flags: --pass opt-levels/ssa --pass opt-levels/hoist-invariants
// check: OpIMul
// check: OpUDiv
// check: OpLoopMerge
// not: OpIMul
// not: OpUDiv
// not: %_ptr_Uniform_uint
// check: OpReturn
#version 450
layout(binding = 0) buffer Data { uint data[]; };
layout(binding = 1) uniform Settings { uint mode; uint scale; };

void main() {
    uint a = data[9];
    for (uint i = 0u; i < 6u; i++) data[i] += a * scale + a / (mode | 1u);
}
