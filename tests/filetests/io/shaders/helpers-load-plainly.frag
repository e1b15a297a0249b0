// An atomic gives a helper invocation no value, and the sample's derivatives need one.
// flags: -O2 --family vulkan-core
// check: OpAtomicOr
// count: 0 OpAtomicLoad
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(binding = 0) buffer Data { uint8_t scale; uint8_t seen[]; };
layout(binding = 1) uniform sampler2D map;
layout(location = 0) in vec2 place;
layout(location = 0) out vec4 colour;
void main() {
    colour = texture(map, place * float(scale));
    seen[uint(gl_FragCoord.x)] = uint8_t(1);
}
