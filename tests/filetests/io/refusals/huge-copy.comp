// A claimed length allocates nothing.
// error: too large to take apart
// flags: -O2 --family vulkan-core
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 16) in;
layout(binding = 0) buffer Data { uint8_t first[50000000], second[50000000]; };
void main() { first = second; }
