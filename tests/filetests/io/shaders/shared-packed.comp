// Shared bytes are packed, and stored by atomics of the work-group.
// check: OpTypeArray %uint %uint_4
// check: OpAtomicAnd %uint {{%\w+}} %uint_2 %uint_0
// flags: -O2 --family vulkan-core
// never: OpCapability \w*(8|16)|OpType(Int|Float) (8|16)\b
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 16) in;
layout(binding = 0) buffer Data { uint data[]; };
shared int8_t bytes[16];
void main() {
    uint id = gl_LocalInvocationID.x;
    bytes[id] = int8_t(data[id]);
    barrier();
    data[id] = bytes[15u - id];
}
