// A switch around the call would take lanes out of the sum.
// flags: --pass io-expansion/lower:images-dynamic-index=switch
// env: vulkan1.2
// error: OpFunctionCall
// error: subgroup operations
#version 450
#extension GL_EXT_nonuniform_qualifier : require
#extension GL_KHR_shader_subgroup_arithmetic : require
layout(local_size_x = 16) in;
layout(set = 0, binding = 0) buffer Out { uint result[]; };
layout(set = 0, binding = 1) uniform usampler2D maps[2];

uint total(usampler2D map, uint rows) {
    uint sum = 1u;
    for (uint y = 0u; y <= rows; ++y) sum = sum * 3u + texelFetch(nonuniformEXT(map), ivec2(1, y), 0).x;
    return subgroupAdd(sum);
}

void main() {
    uint id = gl_GlobalInvocationID.x;
    result[id] = total(maps[nonuniformEXT(id & 1u)], 1u)
               + total(maps[nonuniformEXT((id >> 1u) & 1u)], 2u)
               + total(maps[nonuniformEXT((id >> 2u) & 1u)], 3u);
}
