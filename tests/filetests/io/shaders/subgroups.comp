// An exclusive scan begins with the identity of the narrow type.
// env: vulkan1.2
// flags: -O2 --family vulkan-core
// never: OpCapability \w*(8|16)|OpType(Int|Float) (8|16)\b
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_EXT_shader_subgroup_extended_types_int8 : require
layout(local_size_x = 16) in;
layout(binding = 0) buffer Data { ivec4 data[]; };
void main() {
    uint id = gl_GlobalInvocationID.x;
    int8_t value = int8_t(data[id].x);
    data[id] = ivec4(subgroupExclusiveMin(value), subgroupExclusiveMax(value), subgroupAdd(value), subgroupShuffleXor(value, 1u));
}
