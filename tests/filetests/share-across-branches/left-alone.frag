// Convergent operations, volatile accesses and a division that only one arm makes stay in their arms.
// check: OpBranchConditional
// check: OpFDiv
// count: 2 OpDPdx
// count: 2 OpGroupNonUniformFAdd
// count: 2 OpStore
// count: 3 OpLoad %float
// flags: --pass opt-levels/ssa --pass opt-levels/number-values --pass opt-levels/share-across-branches
#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require
layout(binding = 0) volatile buffer Watched { float v; };
layout(location = 0) in float x;
void main() {
    if (x > 0.0) v = dFdx(x) + subgroupAdd(x) + v / x;
    else v = dFdx(x) + subgroupAdd(x) + v;
}
