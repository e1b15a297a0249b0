// Derivatives and subgroup operations in a branch see other invocations than those above it.
// count: 2 OpDPdx
// count: 2 OpGroupNonUniformFAdd
// count: 2 OpImageSampleImplicitLod
// count: 1 OpLoad %float %x
// flags: --pass opt-levels/number-values
#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require
layout(binding = 0) uniform sampler1D picture;
layout(location = 0) in float x;
layout(location = 0) out float colour;
void main() {
    colour = dFdx(x) + subgroupAdd(x) + texture(picture, x).r;
    if (x > 0.0) colour = dFdx(x) * subgroupAdd(x) * texture(picture, x).r;
}
