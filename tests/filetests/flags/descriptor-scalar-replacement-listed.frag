// What an entry point lists stays in its interface, used or not.
// env: vulkan1.2
// flags: --descriptor-array-scalar-replacement
// count: 3 Binding
#version 450
layout(location = 0) in vec2 at;
layout(location = 0) out vec4 colour;
layout(binding = 4) uniform sampler2D pictures[3];
void main() { colour = texture(pictures[1], at); }
