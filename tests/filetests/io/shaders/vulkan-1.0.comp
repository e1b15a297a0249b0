// SPIR-V 1.0 ends with no extension.
// env: vulkan1.0
// keep: BufferBlock
// never: OpExtension|StorageBuffer
// flags: -O2 --family vulkan-core
// never: OpCapability \w*(8|16)|OpType(Int|Float) (8|16)\b
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 16) in;
layout(binding = 0) buffer Data { uint8_t bytes[]; };
layout(binding = 1) buffer Words { uint words[]; };
void main() { bytes[gl_GlobalInvocationID.x] = uint8_t(words[gl_GlobalInvocationID.x]); }
