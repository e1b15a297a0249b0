// `OpKill` is inlined into a loop's body, but not into its continue construct.
// flags: --pass opt-levels/inline
// check: %main = OpFunction
// check: OpKill
// check: OpFunctionCall
// check: OpFunctionEnd
// count: 1 OpFunctionCall
#version 450
layout(binding = 0) uniform sampler2D picture;
layout(location = 0) in vec2 at;
layout(location = 0) out vec4 colour;

void clip(float v) { if (v < 0.0) discard; }

void main() {
    for (int i = 0; i < 4; i++, clip(at.y)) clip(at.x);
    colour = vec4(1.0);
}
