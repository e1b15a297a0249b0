// The sample is two calls away, and only there does anything say that the index is not uniform.
// flags: --pass io-expansion/lower:images-dynamic-index=switch
// env: vulkan1.2
// error: derivatives
#version 450
#extension GL_EXT_nonuniform_qualifier : require
layout(binding = 0) uniform sampler2D maps[2];
layout(location = 0) in vec2 place;
layout(location = 1) flat in int which;
layout(location = 0) out vec4 colour;
vec4 inner(sampler2D map) { return texture(nonuniformEXT(map), place); }
vec4 outer(sampler2D map) { return inner(map) * 2.0; }
void main() { colour = outer(maps[which]); }
