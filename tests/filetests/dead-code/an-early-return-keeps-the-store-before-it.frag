// count: 2 OpStore
#version 450
layout(location = 0) in vec2 at;
layout(location = 0) out vec4 colour;
void main() {
    colour = vec4(0.25);
    if (at.x > 0.5) return;
    colour = at.xyxy;
}
