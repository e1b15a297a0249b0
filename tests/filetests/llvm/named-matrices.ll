; A template's argument says what a pointer points to, which a stride counts.
; import: 19
; env: spv1.6
; flags: -O2 --spirv-ext +SPV_KHR_cooperative_matrix,+SPV_KHR_abort
; check: OpTypeCooperativeMatrixKHR %float %uint_3 %uint_8 %uint_16 %uint_2
; check: [[words:%\w+]] = OpBitcast %_ptr_CrossWorkgroup_ushort
; check: OpCooperativeMatrixLoadKHR {{%\w+}} [[words]] %uint_0 %ulong_16 Aligned 4
; check: OpCooperativeMatrixStoreKHR
; check: OpAbortKHR %uint
; run: no

target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spir64"

define spir_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) !kernel_arg_base_type !{!"float*", !"float*"} {
  %m = call spir_func target("spirv.CooperativeMatrixKHR", float, 3, 8, 16, 2) @_Z32__spirv_CooperativeMatrixLoadKHRIsLm8EEvPU3AS1T_N5__spv6LayoutEmii(ptr addrspace(1) %in, i32 0, i64 16, i32 2, i32 4)
  call spir_func void @__spirv_CooperativeMatrixStoreKHR(ptr addrspace(1) %out, target("spirv.CooperativeMatrixKHR", float, 3, 8, 16, 2) %m, i32 0, i64 16)
  call void @llvm.trap()
  unreachable
}

declare spir_func target("spirv.CooperativeMatrixKHR", float, 3, 8, 16, 2) @_Z32__spirv_CooperativeMatrixLoadKHRIsLm8EEvPU3AS1T_N5__spv6LayoutEmii(ptr addrspace(1), i32, i64, i32, i32)
declare spir_func void @__spirv_CooperativeMatrixStoreKHR(ptr addrspace(1), target("spirv.CooperativeMatrixKHR", float, 3, 8, 16, 2), i32, i64)
