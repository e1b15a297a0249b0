// Members and components share their indexes, so the signed type goes, and the id is loaded once.
// flags: -Os
// never: OpTypeInt 32 1
// count: 1 OpLoad %v3uint
// never: OpAccessChain %_ptr_Input
#version 450
layout(binding = 0) buffer Data { uint first; uvec2 pair; };
void main() { pair.y = first + gl_GlobalInvocationID.x + gl_GlobalInvocationID.y; }
