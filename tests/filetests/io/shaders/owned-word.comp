// The source may be the same buffer, so no store sinks past a load. But together they fill the word.
// count: 2 OpStore
// never: OpAtomic
// flags: -O2 --family vulkan-core
// never: OpCapability \w*(8|16)|OpType(Int|Float) (8|16)\b
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 16) in;
layout(binding = 0) buffer Out { uint16_t result[]; };
layout(binding = 1) buffer In { uint source[]; };
void main() {
    uint at = gl_GlobalInvocationID.x * 2u;
    result[at] = uint16_t(source[at]);
    result[at + 1u] = uint16_t(source[at + 7u]);
}
