// O1 inlines and promotes variables, but leaves branches and loops as they are.
// flags: -O1
// count: 0 OpFunctionCall
// never: OpVariable \S+ Function
// count: 2 OpLoopMerge
// count: 0 OpSelect %
#version 450
#extension GL_EXT_control_flow_attributes : require
layout(binding = 0) buffer Data { uint value; uint other; uint words[16]; };
uint pick(uint n) { if (n > 4u) return n + 3u; return n * 5u; }
void main() {
    uint sum = pick(value);
    [[unroll]] for (uint i = 0u; i < 4u; ++i) sum = sum * 3u + words[i];
    for (uint i = 0u; i < 12u; ++i) sum = sum * 7u + words[i];
    value = sum + 1u;
}
