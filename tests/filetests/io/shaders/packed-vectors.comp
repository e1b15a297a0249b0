// Vectors that fill whole words are packed and stored plainly.
// flags: -O2 --family vulkan-core
// run: --ulp 0
// env: vulkan1.1
// never: OpCapability \w*(Int8|Int16|Float16|8Bit|16Bit|Uniform16|Block16|Constant8|Constant16)
// never: OpType(Int|Float) (8|16)\b
// never: OpAtomic
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_shader_8bit_storage : require
#extension GL_EXT_shader_16bit_storage : require
#extension GL_EXT_scalar_block_layout : require
layout(local_size_x = 16) in;
layout(set = 0, binding = 0) buffer Bytes { u8vec4 bytes[]; };
layout(set = 0, binding = 1) buffer Shorts { i16vec4 shorts[]; };

void main() {
    uint id = gl_GlobalInvocationID.x;
    u8vec4 b = bytes[id].wzyx * u8vec4(77) + u8vec4(id);
    bytes[id] = b;
    shorts[id] = (shorts[id] - i16vec4(b) * int16_t(300)) >> int16_t(2);
}
