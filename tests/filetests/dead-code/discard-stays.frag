// A branch that holds only a discard is needed.
// flags: --pass opt-levels/dead-code
// unchanged:
#version 450
layout(binding = 0) uniform sampler2D picture;
layout(location = 0) in vec2 at;
layout(location = 0) out vec4 colour;

void main() {
    if (at.x < 0.0) discard;
    colour = vec4(1.0);
}
