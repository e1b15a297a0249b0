// Four loads of one word are one, and four stores that fill a word are one plain store.
// count: 1 OpStore
// count: 2 OpLoad
// never: OpAtomic
// flags: -O2 --family vulkan-core
// never: OpCapability \w*(8|16)|OpType(Int|Float) (8|16)\b
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 16) in;
layout(binding = 0) buffer Data { uint8_t bytes[]; };
void main() {
    uint at = gl_GlobalInvocationID.x * 4u;
    uint8_t a = bytes[at], b = bytes[at + 1u], c = bytes[at + 2u], d = bytes[at + 3u];
    bytes[at + 2u] = a + b;
    bytes[at] = d;
    bytes[at + 3u] = c ^ a;
    bytes[at + 1u] = ~b;
}
