#version 450
layout(location = 0) in vec4 colour;
layout(location = 0) out vec4 result;

float brightness(vec3 rgb) { return dot(rgb, vec3(0.3, 0.6, 0.1)); }

void main() { result = vec4(brightness(colour.rgb) * vec3(1.0, 0.9, 0.7), colour.a); }
