// The length of an array and the atomics on a wide member follow the words.
// check: OpAtomicSMin %uint
// flags: -O2 --family vulkan-core --option io-expansion/lower:host-size-spec-id=0
// count: 2 SpecId
// never: OpCapability \w*(8|16)|OpType(Int|Float) (8|16)\b
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 16) in;
struct Block { float16_t scale; uint8_t nibbles[16]; };
layout(binding = 0) buffer Data { uint8_t tag; int least; uint lengths[2]; Block blocks[]; };
layout(binding = 1) buffer More { uint head; uint16_t shorts[]; } more[2];
void main() {
    atomicMin(least, -int(gl_GlobalInvocationID.x));
    lengths[0] = blocks.length();
    lengths[1] = more[1].shorts.length();
}
