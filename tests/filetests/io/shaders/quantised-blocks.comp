// An 18-byte block: every second one starts in the middle of a word. Only loads are narrow, so no atomic is needed.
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
struct Block { float16_t scale; uint8_t nibbles[16]; };
layout(set = 0, binding = 0) buffer Out { vec2 result[]; };
layout(set = 0, binding = 1, std430) readonly buffer In { Block blocks[]; };

void main() {
    uint id = gl_GlobalInvocationID.x;
    uint pair = uint(blocks[id / 4u].nibbles[(id * 5u) & 15u]);
    result[id] = (vec2(pair & 15u, pair >> 4u) - 8.0) * float(blocks[id / 4u].scale);
}
