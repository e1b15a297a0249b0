// Each element that is used gets the binding that it had within the array.
// flags: --descriptor-scalar-replacement
// check: "pictures[1][2]"
// keep: pictures_1__2_ Binding 9\b
// keep: blocks_1_ Binding 21\b
// count: 2 Binding
// env: spv1.3
#version 450
layout(location = 0) in vec2 at;
layout(location = 0) out vec4 colour;
layout(binding = 4) uniform sampler2D pictures[2][3];
layout(binding = 20) uniform Block { vec4 tint; } blocks[2];
void main() { colour = texture(pictures[1][2], at) * blocks[1].tint; }
