// Hints, unknown counts and short counts leave a loop as it is.
// flags: --pass opt-levels/ssa --pass opt-levels/unroll-partly
// run: interpreter
// count: 4 OpStore
#version 450
#extension GL_EXT_control_flow_attributes : require
layout(binding = 0) buffer Data { uint data[]; };

void main() {
    [[dont_unroll]] for (uint i = 0u; i < 16u; i++) data[i] += 1u;
    [[dependency_length(2)]] for (uint i = 0u; i < 16u; i++) data[i + 2u] = data[i];
    for (uint i = 0u; i < data[99]; i++) data[i] += 2u;
    for (uint i = 0u; i < 3u; i++) data[i] += 3u;
}
