// Ballots and the clock become those of Khronos.
// flags: --amd-ext-to-khr
// run: no
// never: SPV_AMD|[a-z]AMD
// check: OpGroupNonUniformIAdd
// count: 2 OpGroupNonUniformShuffle
// count: 1 OpReadClockKHR
// count: 2 OpBitCount
#version 450
#extension GL_AMD_shader_ballot : require
#extension GL_AMD_gcn_shader : require
#extension GL_ARB_gpu_shader_int64 : require
layout(local_size_x = 4) in;
layout(binding = 0) buffer Data { uint data[64]; };
void main() {
    uint own = data[gl_LocalInvocationIndex];
    data[8] = addInvocationsNonUniformAMD(own) + mbcntAMD(timeAMD()) + writeInvocationAMD(own, 7u, 2u);
    data[9] = swizzleInvocationsAMD(own, uvec4(1, 0, 3, 2)) + swizzleInvocationsMaskedAMD(own, uvec3(31, 0, 1));
}
