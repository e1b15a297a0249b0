// Only the set that is named moves.
// flags: --switch-descriptorset=1:5
// keep: moved DescriptorSet 5
// keep: kept DescriptorSet 2
#version 450
layout(location = 0) in vec2 at;
layout(location = 0) out vec4 colour;
layout(set = 1, binding = 0) uniform sampler2D moved;
layout(set = 2, binding = 0) uniform sampler2D kept;
void main() { colour = texture(moved, at) + texture(kept, at); }
