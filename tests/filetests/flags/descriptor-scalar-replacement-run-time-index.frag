// No one variable can stand for it.
// flags: --descriptor-scalar-replacement
// error: the variable "pictures" needs constant indices
#version 450
layout(location = 0) in vec2 at;
layout(location = 0) out vec4 colour;
layout(binding = 4) uniform sampler2D pictures[3];
layout(push_constant) uniform Push { int which; };
void main() { colour = texture(pictures[which], at); }
