// A store does not sink past a load or a store that may be of its byte.
// flags: -O2 --family vulkan-core
// never: OpCapability \w*(8|16)|OpType(Int|Float) (8|16)\b
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 16) in;
layout(binding = 0) buffer Data { uint8_t bytes[]; };
layout(binding = 1) buffer Picks { uint picks[]; };
void main() {
    uint id = gl_GlobalInvocationID.x, at = id * 4u, pick = at + (picks[id] & 3u);
    bytes[at] = uint8_t(1);
    uint8_t seen = bytes[pick];
    bytes[at + 1u] = seen + uint8_t(2);
    bytes[pick] = uint8_t(9);
    bytes[at + 2u] = bytes[at + 1u];
    bytes[at + 2u] += bytes[at];
}
