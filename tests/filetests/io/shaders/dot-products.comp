// Dot products of narrow vectors are spelled out.
// env: vulkan1.3
// never: OpS?U?Dot
// flags: -O2 --family vulkan-core
// never: OpCapability \w*(8|16)|OpType(Int|Float) (8|16)\b
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_integer_dot_product : require
layout(local_size_x = 16) in;
layout(binding = 0) buffer Out { ivec4 result[]; };
layout(binding = 1) readonly buffer In { i8vec4 bytes[32]; int sums[16]; };
void main() {
    uint id = gl_GlobalInvocationID.x;
    i8vec4 a = bytes[id], b = bytes[id + 16u];
    result[id] = ivec4(dotEXT(a, b), dotEXT(a, u8vec4(b)), dotAccSatEXT(a, b, sums[id]), dotAccSatEXT(u8vec4(a), u8vec4(b), uint(sums[id])));
}
