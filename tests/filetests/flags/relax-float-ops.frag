// Operations are marked, and variables are not.
// flags: --relax-float-ops
// count: 3 RelaxedPrecision
// never: %(at|colour) RelaxedPrecision
#version 450
layout(location = 0) in vec2 at;
layout(location = 0) out vec4 colour;
void main() { colour = sqrt(at).xyxy; }
