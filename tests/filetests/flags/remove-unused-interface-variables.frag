// An input that only a called function reads stays.
// flags: --remove-unused-interface-variables
// keep: OpEntryPoint Fragment %main "main" %\w+ %\w+\n
// check: %unused = OpVariable
#version 450
layout(location = 0) in vec2 at;
layout(location = 0) out vec4 colour;
layout(location = 1) in float unused;
vec4 shade() { return at.xyxy; }
void main() { colour = shade(); }
