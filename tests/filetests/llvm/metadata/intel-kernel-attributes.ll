; Vendor kernel attributes with their extension allowed.
; flags: -O0 --spirv-ext +SPV_INTEL_kernel_attributes
; run: interpreter
; keep: OpExtension "SPV_INTEL_kernel_attributes"\n
; keep: OpCapability KernelAttributesINTEL\n
; keep: OpCapability FPGAKernelAttributesINTEL\n
; keep: OpExecutionMode %task LocalSize 16 1 1\n
; keep: OpExecutionMode %task MaxWorkgroupSizeINTEL 32 2 1\n
; keep: OpExecutionMode %task MaxWorkDimINTEL 2\n
; keep: OpExecutionMode %task NoGlobalOffsetINTEL\n
; keep: OpExecutionMode %task NumSIMDWorkitemsINTEL 4\n
; keep: OpExecutionMode %task SchedulerTargetFmaxMhzINTEL 240\n

target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spir64-unknown-unknown"

define spir_kernel void @task(i32 addrspace(1)* %out) !max_work_group_size !1 !max_global_work_dim !2 !no_global_work_offset !3 !num_simd_work_items !4 !scheduler_target_fmax_mhz !5 !reqd_work_group_size !6 {
  store i32 1, i32 addrspace(1)* %out, align 4
  ret void
}

!opencl.ocl.version = !{!0}
!0 = !{i32 2, i32 0}
!1 = !{i32 32, i32 2, i32 1}
!2 = !{i32 2}
!3 = !{}
!4 = !{i32 4}
!5 = !{i32 240}
!6 = !{i32 16, i32 1, i32 1}
