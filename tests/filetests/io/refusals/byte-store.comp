// The message has the instruction, its line and the key.
// error: OpStore
// error: line 12
// error: `global.narrow_store` of family "r700"
// compile: -g
// flags: --family r700
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 16) in;
layout(binding = 0) buffer Data { uint8_t bytes[]; };
void main() {
    bytes[gl_GlobalInvocationID.x] = uint8_t(1); }
