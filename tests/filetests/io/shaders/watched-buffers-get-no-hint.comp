// Only the plain buffer may be read through a cache that other writers do not reach.
// flags: -O2 --family vulkan-core
// check: OpDecorate %plain NonWritable
// count: 1 NonWritable
#version 450
layout(binding = 0) buffer Out { uint result; };
layout(binding = 1) buffer Plain { uint value; } plain;
layout(binding = 2) coherent buffer Watched { uint value; } watched;
void main() { result = plain.value + watched.value; }
