// Two large halves are each scaled down and then added. Adding them first would pass 65504,
// so in half precision the common factor is not taken out.
// lavapipe takes it out itself, and overflows.
// run: interpreter
// flags: -O2 --unsafe-math
// count: 2 OpFMul %half
// env: vulkan1.1
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
#extension GL_EXT_shader_16bit_storage : require
layout(local_size_x = 16) in;
layout(set = 0, binding = 0) buffer Out { float result[]; };
layout(set = 0, binding = 1) readonly buffer In { float source[]; };

void main() {
    uint id = gl_GlobalInvocationID.x;
    float16_t a = float16_t(40000.0 + 900.0 * source[id]), b = float16_t(45000.0 + 900.0 * source[id + 1u]);
    float16_t weight = float16_t(0.25 + 0.01 * source[id + 2u]);
    result[id] = float(a * weight + b * weight);
}
