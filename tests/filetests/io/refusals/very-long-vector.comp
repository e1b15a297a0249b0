// It is not taken apart.
// flags: -O2 --family vulkan-core
// env: vulkan1.3
// error: no ordinary number
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_long_vector : require
layout(binding = 0) buffer Data { uint8_t tag; vector<float, 20> floats; };
void main() { floats *= float(tag); }
