// The host rounds the buffer up, and the length would count that.
// flags: -O2 --family vulkan-core
// error: OpArrayLength
// error: host.size_spec_id
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(binding = 0) buffer Data { uint count; uint8_t bytes[]; };
void main() { count = bytes.length(); }
