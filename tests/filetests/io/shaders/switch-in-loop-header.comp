// The level leaves the fetch in the header of a loop, which cannot head a switch too.
// count: 3 OpImageFetch
// flags: -O2 --family vulkan-core
// never: OpCapability \w*(8|16)|OpType(Int|Float) (8|16)\b
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 16) in;
layout(binding = 0) buffer Out { uint count; vec4 result[]; };
layout(binding = 1) uniform sampler2D images[3];
void main() {
    uint id = gl_GlobalInvocationID.x, i = 0u;
    vec4 sum = vec4(0);
    do sum = sum * 2.0 + texelFetch(images[i % 3u], ivec2(id, 0), 0); while (++i < (count & 3u) + 3u);
    result[id] = sum;
}
