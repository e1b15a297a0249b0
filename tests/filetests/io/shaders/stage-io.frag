// Inputs and outputs keep their locations, interpolation and signedness.
// run: interpreter
// check: OpDecorate %index Flat
// keep: %colour = OpVariable %_ptr_Output_v4float
// keep: %index = OpVariable %_ptr_Input_int
// flags: -O2 --family vulkan-core
// never: OpCapability \w*(8|16)|OpType(Int|Float) (8|16)\b
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(location = 0) flat in int16_t index;
layout(location = 1) in Varyings { f16vec2 pairs[2]; flat uint16_t count; f16mat2 turn; };
layout(location = 0) out f16vec4 colour;
void main() {
    f16vec2 copy[2] = pairs;
    colour = f16vec4(turn * copy[index], float16_t(count), 1.0hf);
}
