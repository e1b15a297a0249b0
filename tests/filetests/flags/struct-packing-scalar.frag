// The members close up as far as the rule allows.
// flags: --struct-packing=Globals:scalar
// val: --skip-block-layout
// keep: Globals 0 Offset 0\n
// keep: Globals 1 Offset 4\n
// keep: Globals 2 Offset 16\n
// keep: Globals 3 Offset 20\n
// keep: Globals 4 Offset 40\n
#version 450
layout(binding = 0) uniform Globals {
    layout(offset = 16) float first;
    layout(offset = 64) vec3 second;
    layout(offset = 128) float third;
    layout(offset = 256) float fourth[2];
    layout(offset = 512) float fifth;
};
layout(location = 0) out float colour;
void main() { colour = first; }
