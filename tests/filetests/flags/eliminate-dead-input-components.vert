// The array ends after the last element that is read.
// flags: --eliminate-dead-input-components
// check: %weights = OpVariable %_ptr_Input__arr_v4float_uint_3
#version 450
layout(location = 0) in vec4 weights[8];
void main() { gl_Position = weights[0] + weights[2]; }
