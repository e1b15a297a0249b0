// A struct is stored member by member, and each pointer says that its buffer is not uniform.
// flags: -O2 --pass io-expansion/lower:arithmetic-int16=widen
// env: vulkan1.2
// run: interpreter
// keep: OpDecorate (%\w+) NonUniform[\s\S]*\1 = OpAccessChain %_ptr_StorageBuffer_ushort
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_nonuniform_qualifier : require
layout(local_size_x = 2) in;
struct Pair { uint16_t low; uint16_t high; };
layout(binding = 0) buffer Data { Pair pair; } data[2];
void main() {
    uint own = gl_LocalInvocationIndex;
    data[nonuniformEXT(own)].pair = Pair(uint16_t(own), uint16_t(7));
}
