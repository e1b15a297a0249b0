; Size nodes with fewer than three numbers are padded with 1; the plain sub-group spelling wins over the vendor one.
; flags: -O0
; run: interpreter
; keep: OpExecutionMode %line LocalSize 128 1 1\n
; keep: OpExecutionMode %tile LocalSizeHint 8 8 1\n
; keep: OpExecutionMode %both SubgroupSize 8\n

target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spir64-unknown-unknown"

define spir_kernel void @line(i32 addrspace(1)* %out) !reqd_work_group_size !1 {
  store i32 1, i32 addrspace(1)* %out, align 4
  ret void
}

define spir_kernel void @tile(i32 addrspace(1)* %out) !work_group_size_hint !2 {
  store i32 2, i32 addrspace(1)* %out, align 4
  ret void
}

define spir_kernel void @both(i32 addrspace(1)* %out) !reqd_sub_group_size !3 !intel_reqd_sub_group_size !4 {
  store i32 3, i32 addrspace(1)* %out, align 4
  ret void
}

!opencl.ocl.version = !{!0}
!0 = !{i32 3, i32 0}
!1 = !{i32 128}
!2 = !{i32 8, i32 8}
!3 = !{i32 8}
!4 = !{i32 32}
