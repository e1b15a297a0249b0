// Only the function that takes a sampler is inlined.
// flags: --inline-entry-points-opaque --eliminate-dead-functions
// count: 1 OpFunctionCall
// not: %fetch
#version 450
layout(location = 0) in vec2 at;
layout(location = 0) out vec4 colour;
layout(binding = 0) uniform sampler2D picture;
vec4 fetch(sampler2D from) { return texture(from, at); }
vec4 darken(vec4 bright) { return bright * 0.5; }
void main() { colour = darken(fetch(picture)); }
