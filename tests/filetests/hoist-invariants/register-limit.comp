// With no register to spare, nothing moves.
// flags: --pass opt-levels/ssa --pass opt-levels/hoist-invariants:max-pressure=1
// run: interpreter
// check: OpLoopMerge
// check: OpIMul
#version 450
layout(binding = 0) buffer Data { uint data[]; };

void main() {
    uint a = data[9];
    for (uint i = 0u; i < 6u; i++) data[i] += a * a;
}
