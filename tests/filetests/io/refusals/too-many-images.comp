// Each element of an array counts.
// error: 17 images
// error: images.max_read
// flags: -O2 --family vulkan-core
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 16) in;
layout(binding = 0) buffer Data { vec4 value; };
layout(binding = 1) uniform sampler2D images[17];
void main() { value = textureLod(images[3], value.xy, 0.0); }
