// Or compute with types that it cannot store.
// keep: OpFMul %half
// keep: OpIMul %char
// never: BitAccess|Int16
// flags: -O2 --family vulkan-core --option io-expansion/lower:arithmetic-int8=native,arithmetic-float16=native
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
