; No version node: the language is unknown and the extension list is not read. Kernel attributes still count.
; flags: -O0
; run: interpreter
; keep: OpMemoryModel Physical64 OpenCL\n
; keep: OpSource Unknown 0\n
; keep: OpExecutionMode %bare LocalSize 2 2 2\n
; never: OpSourceExtension\b

target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spir64-unknown-unknown"

define spir_kernel void @bare(i32 addrspace(1)* %out) !reqd_work_group_size !1 {
  store i32 1, i32 addrspace(1)* %out, align 4
  ret void
}

!opencl.used.extensions = !{!0}
!0 = !{!"cl_khr_fp16"}
!1 = !{i32 2, i32 2, i32 2}
