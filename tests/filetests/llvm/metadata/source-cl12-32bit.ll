; OpenCL C 1.2 on a 32-bit triple. Repeated extension names collapse; optional features leave no trace.
; flags: -O0
; run: interpreter
; keep: OpCapability Addresses\n
; keep: OpCapability Kernel\n
; keep: OpMemoryModel Physical32 OpenCL\n
; keep: OpSource OpenCL_C 102000\n
; keep: OpSourceExtension "cl_khr_byte_addressable_store"\n
; keep: OpSourceExtension "cl_khr_fp16"\n
; never: OpSourceExtension "cl_doubles"
; never: OpExtension\b
; never: OpExecutionMode\b

target datalayout = "e-p:32:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spir-unknown-unknown"

define spir_kernel void @plain(i32 addrspace(1)* %out) {
  store i32 1, i32 addrspace(1)* %out, align 4
  ret void
}

!opencl.ocl.version = !{!0}
!0 = !{i32 1, i32 2}
!opencl.spir.version = !{!0}
!opencl.used.extensions = !{!1, !2}
!opencl.used.optional.core.features = !{!3}
!opencl.enable.FP_CONTRACT = !{}
!1 = !{!"cl_khr_fp16", !"cl_khr_byte_addressable_store"}
!2 = !{!"cl_khr_fp16"}
!3 = !{!"cl_doubles"}
