// Derivatives and samples stay where the same invocations run them.
// flags: --pass opt-levels/ssa --pass opt-levels/hoist-invariants
// check: OpLoopMerge
// check: OpImageSampleImplicitLod
// check: OpDPdx
// run: no
#version 450
layout(binding = 0) uniform sampler2D picture;
layout(location = 0) in vec2 at;
layout(location = 0) out vec4 colour;

void main() {
    vec2 p = at;
    for (int i = 0; i < 6; i++) colour += texture(picture, p) * dFdx(p.x);
}
