// The module is legal as it is, on a device with VK_KHR_maintenance8.
// flags: --pipeline gpu-O0
// val: --allow-offset-texture-operand
// keep: OpImageSampleImplicitLod .* Offset
#version 450
#extension GL_EXT_texture_offset_non_const : require
layout(binding = 0) uniform sampler2D picture;
layout(location = 0) flat in ivec2 shift;
layout(location = 0) out vec4 colour;
void main() { colour = textureOffset(picture, vec2(0.5), shift); }
