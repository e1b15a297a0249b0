// Widened, they would not fit, so they are packed.
// check: OpTypeArray %uint %uint_2000
// flags: -O2 --family vulkan-core --option io-expansion/lower:local-narrow-load=widen
// never: OpCapability \w*(8|16)|OpType(Int|Float) (8|16)\b
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 16) in;
layout(binding = 0) buffer Data { uint data[]; };
shared int8_t bytes[8000];
void main() {
    uint id = gl_LocalInvocationID.x;
    bytes[id] = int8_t(data[id]);
    barrier();
    data[id] = bytes[15u - id];
}
