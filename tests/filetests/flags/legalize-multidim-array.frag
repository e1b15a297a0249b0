// Row 1 and a column at run time are element 3 + column.
// env: spv1.3
// flags: --legalize-multidim-array
// keep: OpTypeArray %\w+ %uint_6
// check: OpIAdd %uint %uint_3
#version 450
layout(location = 0) in vec2 at;
layout(location = 0) out vec4 colour;
layout(binding = 4) uniform sampler2D pictures[2][3];
layout(push_constant) uniform Push { int column; };
void main() { colour = texture(pictures[1][column], at); }
