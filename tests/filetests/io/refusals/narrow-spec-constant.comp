// The host would give it the wrong size.
// error: specialization constant
// error: arithmetic.int16
// flags: -O2 --family vulkan-core
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 16) in;
layout(constant_id = 0) const int16_t step = int16_t(1);
layout(binding = 0) buffer Data { int value; };
void main() { value += int(step * int16_t(value)); }
