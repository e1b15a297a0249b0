// import: 15-O0 19-O2
// compile: -cl-std=CL2.0
// flags: -O0 --spirv-ext +SPV_INTEL_subgroups,+SPV_KHR_shader_clock
// check: OpSubgroupShuffleDownINTEL %uint
// check: OpSubgroupBlockReadINTEL %v2uint
// check: OpSubgroupImageBlockWriteINTEL
// check: OpReadClockKHR %ulong %uint_3
// check: OpFunctionCall %uint
// run: no
#define BUILTIN __attribute__((overloadable, convergent))
BUILTIN uint intel_sub_group_shuffle_down(uint, uint, uint);
BUILTIN uint2 intel_sub_group_block_read2(const global uint *);
BUILTIN void intel_sub_group_block_write2(write_only image2d_t, int2, uint2);
BUILTIN ulong clock_read_sub_group(void);
BUILTIN uint intel_something_else(uint);

kernel void k(global uint *out, write_only image2d_t image) {
    out[0] = intel_sub_group_shuffle_down(out[1], out[2], 1);
    intel_sub_group_block_write2(image, 0, intel_sub_group_block_read2(out));
    out[3] = clock_read_sub_group();
    out[4] = intel_something_else(1);
}
