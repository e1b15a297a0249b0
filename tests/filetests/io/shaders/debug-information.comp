// Debug information stays valid.
// compile: -gVS
// keep: DebugGlobalVariable
// flags: --family vulkan-core
// never: OpCapability \w*(8|16)|OpType(Int|Float) (8|16)\b
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 16) in;
struct Pair { float16_t scale; int8_t bytes[3]; };
layout(binding = 0) buffer Data { Pair pairs[]; };
void main() {
    Pair pair = pairs[gl_GlobalInvocationID.x];
    pair.scale *= 1.3hf;
    pair.bytes[1] = pair.bytes[0] * pair.bytes[2];
    pair.bytes[2] = int8_t(-3);
    pairs[gl_GlobalInvocationID.x] = pair;
}
