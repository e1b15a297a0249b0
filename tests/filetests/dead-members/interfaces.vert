// Blocks that another stage sees stay whole, and so do bindings on request.
// flags: --pass opt-levels/dead-members:keep-bindings=true
// keep: %gl_PerVertex = OpTypeStruct %v4float %float %\w+ %\w+
// keep: %Varyings = OpTypeStruct %v4float %v4float
// keep: %Settings = OpTypeStruct %v4float %v4float
#version 450
layout(binding = 0) uniform Settings { vec4 unread; vec4 position; };
layout(location = 0) out Varyings { vec4 unwritten; vec4 colour; };
void main() { gl_Position = colour = position; }
