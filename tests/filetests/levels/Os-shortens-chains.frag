// An input's components come from one load, and a member is selected with the constant that a component has.
// flags: -Os
// count: 1 OpLoad %v4float %colour
// count: 1 OpTypeInt
#version 450
layout(location = 0) in vec4 colour;
layout(location = 0) out float grey;
layout(binding = 0) uniform Weights { vec4 weights; };
void main() { grey = colour.r * weights.x + colour.b * weights.y; }
