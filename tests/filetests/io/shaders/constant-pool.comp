// A table is one initialised Private variable, and a buffer that is only read says so.
// env: vulkan1.2
// check: OpDecorate %source NonWritable
// count: 1 NonWritable
// count: 1 OpStore
// keep: OpVariable %\w+ Private %
// flags: --family vulkan-core
// never: OpCapability \w*(8|16)|OpType(Int|Float) (8|16)\b
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 16) in;
layout(binding = 0) buffer Out { int result[]; };
layout(binding = 1) buffer In { uint picks[]; } source;
const int8_t table[4] = {int8_t(-7), int8_t(1), int8_t(99), int8_t(4)};
int offsets[2] = {5, 6};
void main() {
    result[gl_GlobalInvocationID.x] = table[source.picks[gl_GlobalInvocationID.x] & 3u] + table[source.picks[20] & 3u] + offsets[1];
}
