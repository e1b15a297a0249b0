// The 32-bit triple, printf, halves, sub-groups, debug lines and linkage.
// import: all
// compile: --target=spir -cl-std=CL2.0 -g -cl-kernel-arg-info
// flags: -O0
// run: interpreter
// keep: OpMemoryModel Physical32 OpenCL
// keep: OpLine
// keep: OpCapability Float16\n
// keep: OpExtInst %uint %\w+ printf
// keep: OpGroupFMax %float %uint_3 InclusiveScan
// keep: OpControlBarrier %uint_3 %uint_3 %uint_272
// keep: OpAtomicFlagTestAndSet
// keep: OpGenericCastToPtrExplicit .* Workgroup
// keep: OpDecorate %counter Volatile
// keep: OpDecorate %halves FuncParamAttr NoAlias
// keep: LinkageAttributes "elsewhere" Import
// keep: OpSpecConstantComposite
// never: OpTypeInt 64
// never: OpModuleProcessed|UserSemantic
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#pragma OPENCL EXTENSION cl_khr_subgroups : enable
int *elsewhere(int *);
constant int table[4] = {1, 2, 3, 4};
constant int *constant rows[2] = {table, table + 2};

kernel void narrow(volatile global int *counter, global half *restrict halves, global atomic_flag *flag) {
    size_t id = get_global_id(0) + get_sub_group_local_id();
    halves[id] *= sub_group_scan_inclusive_max((float)id);
    sub_group_barrier(CLK_LOCAL_MEM_FENCE);
    int *far = elsewhere((int *)counter);
    *counter = *rows[id & 1] + atomic_flag_test_and_set(flag) + (to_local(far) != NULL) + get_fence(far);
    printf("%s %d %v2hld\n", "text", *counter, (int2)(1, 2));
}
