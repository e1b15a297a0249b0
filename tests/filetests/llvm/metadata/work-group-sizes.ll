; Required size, size hint and sub-group size. The same node on a non-kernel function is ignored.
; flags: -O0
; run: interpreter
; keep: OpSource OpenCL_C 200000\n
; keep: OpCapability SubgroupDispatch\n
; keep: OpExecutionMode %fixed LocalSize 8 4 2\n
; keep: OpExecutionMode %fixed SubgroupSize 16\n
; keep: OpExecutionMode %hinted LocalSizeHint 64 1 1\n
; never: OpExecutionMode %hinted LocalSize\b
; never: OpExecutionMode %inner\b

target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spir64-unknown-unknown"

define spir_func void @inner() !reqd_work_group_size !1 {
  ret void
}

define spir_kernel void @fixed(i32 addrspace(1)* %out) !reqd_work_group_size !1 !intel_reqd_sub_group_size !2 {
  store i32 1, i32 addrspace(1)* %out, align 4
  ret void
}

define spir_kernel void @hinted(i32 addrspace(1)* %out) !work_group_size_hint !3 {
  store i32 2, i32 addrspace(1)* %out, align 4
  ret void
}

!opencl.ocl.version = !{!0}
!0 = !{i32 2, i32 0}
!1 = !{i32 8, i32 4, i32 2}
!2 = !{i32 16}
!3 = !{i32 64, i32 1, i32 1}
