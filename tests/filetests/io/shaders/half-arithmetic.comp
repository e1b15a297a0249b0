// Each operation rounds to a half.
// keep: PackHalf2x16
// flags: -O2 --family vulkan-core
// never: OpCapability \w*(8|16)|OpType(Int|Float) (8|16)\b
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 16) in;
layout(binding = 0) buffer Out { f16vec4 result[]; };
layout(binding = 1) readonly buffer In { f16vec4 halves[32]; vec4 floats[16]; };
void main() {
    uint id = gl_GlobalInvocationID.x, at = id * 16u;
    precise f16vec4 a = halves[id] * 1.337hf, b = halves[id + 16u] * 0.713hf;
    precise f16vec4 chain = (a * b + a) * b - 100.1hf, tiny = a * 0.0001hf * 0.01hf, huge = a * 9999.0hf;
    precise float16_t product = dot(a.xyz, b.xyz);
    result[at++] = chain;
    result[at++] = tiny;
    result[at++] = huge;
    result[at++] = f16vec4(floats[id] * 1.2345);
    result[at++] = max(-a, abs(b));
    result[at++] = f16vec4(product, floor(a.x), a.y < b.y, int(b.z * 9.0hf));
    result[at++] = f16vec4(transpose(f16mat2(a))[1], unpackFloat2x16(packFloat2x16(b.xy) ^ 0x10001u));
    result[at++] = modf(a, result[id * 16u + 15u]);
}
