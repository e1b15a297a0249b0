// So are 64-bit integers.
// error: arithmetic.int64
// flags: -O2 --family vulkan-core
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 16) in;
layout(binding = 0) buffer Data { uint64_t value; };
void main() { value *= 3ul; }
