// Memory operands carry over, and atomics keep to the queue family.
// env: vulkan1.2
// check: OpLoad %uint {{.*}}MakePointerVisible
// check: OpAtomicAnd %uint {{%\w+}} %uint_5
// flags: -O2 --family vulkan-core
// never: OpCapability \w*(8|16)|OpType(Int|Float) (8|16)\b
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_KHR_memory_scope_semantics : require
layout(local_size_x = 16) in;
#pragma use_vulkan_memory_model
layout(binding = 0) queuefamilycoherent buffer Data { uint words[16]; uint8_t bytes[]; };
void main() { bytes[gl_GlobalInvocationID.x] = uint8_t(words[gl_GlobalInvocationID.x]); }
