// A uniform block is slots of 16 bytes. Push constants are the words in use, and an index selects among them.
// check: OpMemberDecorate %Pushed 0 Offset 16
// keep: OpTypeArray %v4uint
// keep: OpSelect
// flags: -O2 --family vulkan-core
// never: OpCapability \w*(8|16)|OpType(Int|Float) (8|16)\b
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 16) in;
layout(binding = 0) buffer Out { ivec2 result[]; };
layout(binding = 1) uniform Settings { int8_t small; i16vec3 shorts[5]; float scale; };
layout(push_constant) uniform Pushed { layout(offset = 18) int16_t first; uint8_t bytes[9]; };
void main() {
    uint id = gl_GlobalInvocationID.x;
    result[id] = ivec2(shorts[id % 5u][id % 3u] + small, float(bytes[id % 9u]) * scale) + first;
}
