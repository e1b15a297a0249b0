// Nothing limits the buffer's size, so a 32-bit offset could wrap.
// flags: -O2 --pass io-expansion/lower:global-narrow-load=extract
// env: vulkan1.3
// error: 4 GiB
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_shader_64bit_indexing : require
#pragma shader_64bit_indexing
layout(binding = 0) buffer Data { uint64_t index; uint result; uint8_t bytes[]; };
void main() { result = bytes[index]; }
