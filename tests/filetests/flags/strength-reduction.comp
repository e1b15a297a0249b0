// Only a power of two becomes a shift.
// flags: --strength-reduction
// count: 1 OpShiftLeftLogical %uint {{%\w+}} %uint_3
// count: 1 OpIMul
#version 450
layout(local_size_x = 4) in;
layout(binding = 0) buffer Data { uint data[64]; };
void main() { data[gl_LocalInvocationIndex] = 8u * data[8] + data[9] * 6u; }
