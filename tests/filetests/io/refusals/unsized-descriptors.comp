// A switch needs all of its cases.
// error: images.dynamic_index
// flags: -O2 --family vulkan-core
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_nonuniform_qualifier : require
layout(local_size_x = 16) in;
layout(binding = 0) buffer Data { uint value; } all[];
void main() { all[nonuniformEXT(gl_GlobalInvocationID.x)].value = 1u; }
