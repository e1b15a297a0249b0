// A word is no float.
// error: OpAtomicFAddEXT
// error: global.narrow_load
// flags: -O2 --family vulkan-core
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_shader_atomic_float : require
layout(local_size_x = 16) in;
layout(binding = 0) buffer Data { uint8_t tag; float sum; };
void main() { atomicAdd(sum, float(tag)); }
