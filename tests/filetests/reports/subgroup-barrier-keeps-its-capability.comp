// No subgroup instruction is left, but Vulkan allows the barrier's scope only with the basic capability.
// flags: -O --trim-capabilities
// keep: OpCapability GroupNonUniform\n
// never: GroupNonUniformVote
#version 450
#extension GL_KHR_shader_subgroup_vote : require
layout(binding = 0) buffer Data { uint word; };
void main() {
    subgroupAll(word == 0u);
    subgroupBarrier();
    word += 1u;
}
