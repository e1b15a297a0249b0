// A call that needs no other invocation may stay, and the switch goes around it.
// flags: --pass io-expansion/lower:images-dynamic-index=switch
// env: vulkan1.2
// check: OpSwitch
// count: 2 OpFunctionCall
#version 450
#extension GL_EXT_nonuniform_qualifier : require
layout(local_size_x = 16) in;
layout(binding = 0) buffer Out { uint result[]; };
layout(binding = 1) uniform usampler2D maps[2];
uint corner(usampler2D map) { return texelFetch(nonuniformEXT(map), ivec2(1), 0).x; }
void main() { result[gl_LocalInvocationIndex] = corner(maps[nonuniformEXT(gl_LocalInvocationIndex & 1u)]); }
