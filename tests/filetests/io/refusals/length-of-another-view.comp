// Five bytes hold one word, and two once they are rounded up for the other view.
// flags: -O2 --family vulkan-core
// error: host.size_spec_id
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(binding = 0) buffer Bytes { uint8_t bytes[]; };
layout(binding = 0) buffer Words { uint words[]; };
layout(binding = 1) buffer Out { uint result; };
void main() { result = words.length() + bytes[4]; }
