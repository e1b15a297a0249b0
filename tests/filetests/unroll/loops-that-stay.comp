// `DontUnroll`, an unknown or specialised count, unrequested growth, and a count beyond the budget.
// flags: --pass opt-levels/ssa --pass opt-levels/unroll:budget=1000
// run: no
// count: 5 OpLoopMerge
// count: 5 OpStore
#version 450
#extension GL_EXT_control_flow_attributes : require
layout(binding = 0) buffer Data { uint data[]; };
layout(constant_id = 0) const uint count = 2u;

void main() {
    [[dont_unroll]] for (uint i = 0u; i < 1u; i++) data[i] += 1u;
    [[unroll]] for (uint i = 0u; i < data[9]; i++) data[i] += 2u;
    [[unroll]] for (uint i = 0u; i < count; i++) data[i] += 3u;
    for (uint i = 0u; i < 50u; i++) data[i] += 4u;
    [[unroll]] for (uint i = 0u; i != 7u; i += 2u) data[i] += 5u;
}
