// It takes derivatives, and has no form with gradients.
// flags: -O2 --family vulkan-core
// env: vulkan1.2
// error: a gather cannot have a bias
#version 450
#extension GL_EXT_nonuniform_qualifier : require
#extension GL_AMD_texture_gather_bias_lod : require
layout(binding = 0) uniform sampler2D maps[2];
layout(location = 0) in vec2 place;
layout(location = 1) flat in int which;
layout(location = 0) out vec4 colour;
void main() { colour = textureGather(maps[nonuniformEXT(which)], place, 0, 1.5); }
