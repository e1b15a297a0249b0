// Halves are scaled down one by one so that their sum fits. Taking the factor out of the loop would
// make the sum pass 65504, so in half precision it stays inside.
// flags: -O2 --unsafe-math
// env: vulkan1.1
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
#extension GL_EXT_shader_16bit_storage : require
layout(local_size_x = 16) in;
layout(set = 0, binding = 0) buffer Out { float result[]; };
layout(set = 0, binding = 1) readonly buffer In { float source[]; };

void main() {
    uint id = gl_GlobalInvocationID.x;
    float16_t share = float16_t(1.0 / (32.0 + abs(source[0]))), mean = 0.0hf;
    for (uint i = 0u; i < 16u + (id & 7u); ++i) mean += float16_t(8000.0 + 100.0 * source[id + i]) * share;
    result[id] = float(mean);
}
