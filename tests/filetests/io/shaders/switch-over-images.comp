// A switch over images holds a switch over samplers. Storage images and buffers get one too.
// env: vulkan1.2
// count: 12 OpImageSampleExplicitLod
// count: 2 OpImageWrite
// never: Indexing|NonUniform|OpAccessChain %_ptr_UniformConstant\w+ %\w+ %\d
// flags: -O2 --family vulkan-core
// never: OpCapability \w*(8|16)|OpType(Int|Float) (8|16)\b
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_nonuniform_qualifier : require
layout(local_size_x = 16) in;
layout(binding = 0) buffer Out { vec4 result[]; };
layout(binding = 1) uniform texture2D images[3];
layout(binding = 2) uniform sampler samplers[4];
layout(binding = 3, rgba8) writeonly uniform image2D targets[2];
layout(binding = 4) buffer Bytes { uint8_t bytes[]; } lists[3];
layout(binding = 5) uniform sampler2D combined[2];
void main() {
    uint id = gl_GlobalInvocationID.x;
    vec2 at = vec2(float(id) * 0.11 - 0.3, 0.5);
    vec4 colour = textureLod(nonuniformEXT(sampler2D(images[nonuniformEXT(id % 3u)], samplers[nonuniformEXT(id / 4u)])), at, 0.0);
    colour.x += texelFetch(combined[nonuniformEXT(id & 1u)], ivec2(id, 0), 0).y;
    imageStore(targets[nonuniformEXT(id & 1u)], ivec2(id, 0), colour);
    lists[nonuniformEXT(id % 3u)].bytes[id] += uint8_t(id);
    result[id] = colour;
}
