// Nothing says how many descriptors there are.
// flags: --graphics-robust-access
// error: the length of this runtime array cannot be asked
#version 450
#extension GL_EXT_nonuniform_qualifier : require
layout(binding = 0) buffer Data { uint value; } buffers[];
void main() { buffers[gl_WorkGroupID.x].value = 1u; }
