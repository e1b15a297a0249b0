// An atomic stays inside its image. The layers of a cube array count faces.
// flags: --graphics-robust-access
// run: no
// check: OpImageQuerySize %v3int
// check: OpIMul %int {{%\w+}} %int_6
// check: [[inside:%\w+]] = OpExtInst %v3int {{%\w+}} UMin
// check: OpImageTexelPointer
#version 450
layout(binding = 0, r32ui) uniform uimageCubeArray counts;
void main() { imageAtomicAdd(counts, ivec3(gl_GlobalInvocationID), 1u); }
