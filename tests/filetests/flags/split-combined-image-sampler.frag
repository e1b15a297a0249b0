// Variables, arrays and parameters are split, and the samplers then move past their images.
// flags: --split-combined-image-sampler --resolve-binding-conflicts
// keep: one_image Binding 0\b
// keep: one_sampler Binding 1\b
// keep: many_image Binding 2\b
// keep: many_sampler Binding 3\b
// count: 2 OpFunctionParameter
// count: 1 OpSampledImage
// not: OpImage %
#version 450
layout(location = 0) in vec2 at;
layout(location = 0) out vec4 colour;
layout(binding = 0) uniform sampler2D one;
layout(binding = 1) uniform sampler2D many[2];
vec4 fetch(sampler2D from) { return texture(from, at); }
void main() { colour = fetch(one) + fetch(many[1]) + texelFetch(one, ivec2(at), 0); }
