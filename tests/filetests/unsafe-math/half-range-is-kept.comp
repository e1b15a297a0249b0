// Each of these fits a half only as it is written. What computes no new value is still rewritten.
// flags: -O2 --unsafe-math
// keep: \bFma\b
// count: 2 OpFDiv
// check: OpVectorTimesScalar
// check: Normalize
// never: \bPow\b
// keep: OpFSub %half %\w+ %half_0x1_d4cp_15
// run: interpreter
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(binding = 0) buffer Data { f16vec2 direction; float16_t a, b, c, results[6]; };
void main() {
    float16_t x = a, y = b, z = c;
    results[0] = fma(x, y, z);
    results[1] = x / z;
    results[2] = y / z;
    results[3] = (x - 60000.0hf) * 0.5hf;
    results[4] = pow(x, 2.0hf);
    direction = normalize(direction * 0.001hf);
}
