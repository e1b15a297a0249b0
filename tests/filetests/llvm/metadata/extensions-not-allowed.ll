; Vendor attributes with no extension allowed: they vanish, the core mode stays.
; flags: -O0
; run: interpreter
; keep: OpExecutionMode %task LocalSize 16 1 1\n
; never: OpExtension\b
; never: OpCapability KernelAttributesINTEL\b
; never: OpCapability VectorComputeINTEL\b
; never: OpExecutionMode %task MaxWorkgroupSizeINTEL\b
; never: OpExecutionMode %task MaxWorkDimINTEL\b
; never: OpExecutionMode %task NoGlobalOffsetINTEL\b
; never: OpExecutionMode %task NumSIMDWorkitemsINTEL\b
; never: OpExecutionMode %task SchedulerTargetFmaxMhzINTEL\b
; never: OpExecutionMode %task SharedLocalMemorySizeINTEL\b
; never: OpExecutionMode %task NamedBarrierCountINTEL\b

target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spir64-unknown-unknown"

define spir_kernel void @task(i32 addrspace(1)* %out) #0 !max_work_group_size !1 !max_global_work_dim !2 !no_global_work_offset !3 !num_simd_work_items !4 !scheduler_target_fmax_mhz !5 !reqd_work_group_size !6 {
  store i32 1, i32 addrspace(1)* %out, align 4
  ret void
}

attributes #0 = { "VCSLMSize"="512" "VCNamedBarrierCount"="2" }

!opencl.ocl.version = !{!0}
!0 = !{i32 2, i32 0}
!1 = !{i32 32, i32 2, i32 1}
!2 = !{i32 2}
!3 = !{}
!4 = !{i32 4}
!5 = !{i32 240}
!6 = !{i32 16, i32 1, i32 1}
