// Four invocations write the four bytes of one word, and none may be lost.
// flags: -O2 --family vulkan-core
// run: --ulp 0
// env: vulkan1.1
// never: OpCapability \w*(Int8|Int16|Float16|8Bit|16Bit|Uniform16|Block16|Constant8|Constant16)
// never: OpType(Int|Float) (8|16)\b
// keep: OpAtomic
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_shader_8bit_storage : require
#extension GL_EXT_shader_16bit_storage : require
#extension GL_EXT_scalar_block_layout : require
layout(local_size_x = 16) in;
layout(set = 0, binding = 0) buffer Out { uint8_t result[]; };
layout(set = 0, binding = 1) readonly buffer In { int8_t source[]; };

void main() {
    uint id = gl_GlobalInvocationID.x;
    int widened = int(source[id]) - 100;
    result[id] = uint8_t(widened * 3 + int(id));
}
