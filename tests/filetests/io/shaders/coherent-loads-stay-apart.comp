// Another invocation may write between the two.
// flags: -O2 --family vulkan-core
// count: 2 OpLoad
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(binding = 0) buffer Out { uint result; };
layout(binding = 1) coherent buffer Data { uint8_t progress; };
void main() { result = uint(progress) * 256u + uint(progress); }
