// A byte that is zero-extended needs no instruction, but what reads it as signed reads all 32 bits.
// flags: --family vulkan-core
// input: 0 200
// expect: 0 101
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(binding = 0) buffer Data { uint value; };
void main() {
    uint8_t small = uint8_t(value);
    uint wide = small;
    value = uint(int(uint(small)) / 2) + uint(int(small) > 0) + wide - small;
}
