// Widening would change how many bytes the array has.
// flags: -O2 --family vulkan-core
// env: vulkan1.3
// error: OpBitCastArrayQCOM
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_QCOM_cooperative_matrix_conversion : require
layout(binding = 0) buffer Data { float16_t halves[16]; uint words[8]; };
void main() {
    float16_t source[16] = halves;
    uint target[8];
    bitcastQCOM(source, target);
    words = target;
}
