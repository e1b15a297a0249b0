// Each case has a constant index.
// flags: --replace-desc-array-access-using-var-index
// check: OpSwitch
// count: 2 OpAccessChain %_ptr_Uniform_uint %blocks %uint_
#version 450
layout(binding = 0) buffer Data { uint which; uint result; };
layout(binding = 1) uniform Block { uint value; } blocks[2];
void main() { result = blocks[which & 1u].value; }
