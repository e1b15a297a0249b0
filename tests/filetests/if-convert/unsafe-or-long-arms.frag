// Samples, derivatives, loads, integer divisions, long arms and `DontFlatten` keep their branches.
// flags: --pass opt-levels/ssa --pass opt-levels/if-convert
// count: 7 OpBranchConditional
// count: 0 OpSelect %
#version 450
#extension GL_EXT_control_flow_attributes : require
layout(binding = 0) uniform sampler2D picture;
layout(location = 0) in vec2 at;
layout(location = 0) out vec4 colour;
layout(binding = 1) uniform Table { float table[4]; };

void main() {
    vec2 p = at;
    int n = int(p.y);
    float v = p.x;
    if (v > 0.0) v = texture(picture, p).x;
    if (v > 1.0) v = textureLod(picture, p, 0.0).x;
    if (v > 2.0) v = dFdx(v);
    if (n < 4) v = table[n];
    if (n != 0) n = 100 / n;
    if (v > 3.0) v = pow(sin(v), cos(v));
    [[dont_flatten]] if (v > 4.0) v += 1.0;
    colour = vec4(v, n, 0.0, 1.0);
}
