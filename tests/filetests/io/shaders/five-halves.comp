// A long vector of an odd length is unpacked from pairs.
// flags: -O2 --family vulkan-core
// env: vulkan1.3
// run: interpreter
// never: OpTypeFloat 16
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_long_vector : require
layout(binding = 0) buffer Data { vector<float16_t, 5> halves; };
void main() { halves *= halves; }
