// Halves lie in an input and in a uniform block, and bytes are computed with. Nothing narrow is in a push constant.
// env: vulkan1.2
// flags: -O --trim-capabilities
// never: OpCapability (Float16|StoragePushConstant16)
// keep: OpCapability StorageInputOutput16
// keep: OpCapability (UniformAndStorageBuffer16BitAccess|StorageUniform16)
// keep: OpCapability Int8
// keep: OpCapability StorageBuffer8BitAccess
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(location = 0) in float16_t weight;
layout(location = 0) out float colour;
layout(binding = 0) uniform Tuning { float16_t bias; };
layout(binding = 1) readonly buffer Bytes { uint8_t steps; };
layout(push_constant) uniform Unused { float16_t gain; };
void main() {
    float16_t unused = weight * gain;
    colour = float(weight) + float(bias) + float(steps * steps);
}
