// The condition runs once more than the body, so the counter ends at 4, also after unrolling.
// input: 0 10
// expect: 0 80 4
#version 450
#extension GL_EXT_control_flow_attributes : require
layout(binding = 0) buffer Data { uint value, count; };

void main() {
    uint n = 0u;
    [[unroll]] while (n++ < 3u) value *= 2u;
    count = n;
}
