// Returns and loops after the last effect go, and so does a store that a later one always replaces.
// count: 1 OpStore
// count: 1 OpLabel
#version 450
layout(location = 0) in vec2 at;
layout(location = 0) out vec4 colour;
void main() {
    colour = vec4(0.0);
    if (at.x > 0.5) colour.y = 1.0;
    colour = at.xyxy;
    for (int i = 0; i < 10; i++) { if (at.y > float(i)) return; }
}
