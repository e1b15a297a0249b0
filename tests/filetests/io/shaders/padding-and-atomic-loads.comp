// The fourth byte is someone else's, so the store is atomic, and so is a load of the same word.
// env: vulkan1.2
// count: 1 OpAtomicAnd
// count: 1 OpAtomicOr
// count: 1 OpAtomicLoad
// never: NonReadable
// flags: -O2 --family vulkan-core
// never: OpCapability \w*(8|16)|OpType(Int|Float) (8|16)\b
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 16) in;
layout(binding = 0) buffer Data { u8vec3 colours[]; };
void main() { colours[gl_GlobalInvocationID.x] = colours[gl_GlobalInvocationID.x].zxy; }
