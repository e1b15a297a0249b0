// An image and a sampler at one binding become one variable.
// flags: --convert-to-sampled-image=0:1
// count: 1 Binding 1
// count: 0 OpSampledImage %
// check: OpImage %
// check: OpImageFetch
#version 450
layout(location = 0) in vec2 at;
layout(location = 0) out vec4 colour;
layout(binding = 1) uniform texture2D picture;
layout(binding = 1) uniform sampler filtering;
void main() { colour = texture(sampler2D(picture, filtering), at) + texelFetch(sampler2D(picture, filtering), ivec2(at), 0); }
