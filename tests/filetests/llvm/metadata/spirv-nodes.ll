; Nodes already in SPIR-V form pass through and add to the derived ones (31 = ContractionOff, 4461 = SignedZeroInfNanPreserve).
; flags: -O0 --spirv-ext +SPV_KHR_float_controls
; run: interpreter
; keep: OpSource OpenCL_CPP 100000\n
; keep: OpSourceExtension "cl_khr_fp64"\n
; keep: OpCapability SignedZeroInfNanPreserve\n
; keep: OpExecutionMode %ready ContractionOff\n
; keep: OpExecutionMode %ready SignedZeroInfNanPreserve 32\n
; keep: OpExecutionMode %ready LocalSize 3 5 7\n

target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spir64-unknown-unknown"

define spir_kernel void @ready(i32 addrspace(1)* %out) !reqd_work_group_size !4 {
  store i32 1, i32 addrspace(1)* %out, align 4
  ret void
}

!spirv.Source = !{!0}
!spirv.SourceExtension = !{!1}
!spirv.ExecutionMode = !{!2, !3}
!0 = !{i32 4, i32 100000}
!1 = !{!"cl_khr_fp64"}
!2 = !{void (i32 addrspace(1)*)* @ready, i32 31}
!3 = !{void (i32 addrspace(1)*)* @ready, i32 4461, i32 32}
!4 = !{i32 3, i32 5, i32 7}
