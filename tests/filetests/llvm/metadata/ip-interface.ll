; Streaming and register-map interfaces, each with and without its option.
; flags: -O0 --spirv-ext +SPV_INTEL_kernel_attributes
; run: interpreter
; keep: OpExtension "SPV_INTEL_kernel_attributes"\n
; keep: OpExecutionMode %stream StreamingInterfaceINTEL 0\n
; keep: OpExecutionMode %stream_free StreamingInterfaceINTEL 1\n
; keep: OpCapability FPGAKernelAttributesv2INTEL\n
; keep: OpExecutionMode %regs RegisterMapInterfaceINTEL 0\n
; keep: OpExecutionMode %regs_wait RegisterMapInterfaceINTEL 1\n

target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spir64-unknown-unknown"

define spir_kernel void @stream(i32 addrspace(1)* %out) !ip_interface !1 {
  store i32 0, i32 addrspace(1)* %out, align 4
  ret void
}

define spir_kernel void @stream_free(i32 addrspace(1)* %out) !ip_interface !2 {
  store i32 1, i32 addrspace(1)* %out, align 4
  ret void
}

define spir_kernel void @regs(i32 addrspace(1)* %out) !ip_interface !3 {
  store i32 2, i32 addrspace(1)* %out, align 4
  ret void
}

define spir_kernel void @regs_wait(i32 addrspace(1)* %out) !ip_interface !4 {
  store i32 3, i32 addrspace(1)* %out, align 4
  ret void
}

!opencl.ocl.version = !{!0}
!0 = !{i32 2, i32 0}
!1 = !{!"streaming"}
!2 = !{!"streaming", !"stall_free_return"}
!3 = !{!"csr"}
!4 = !{!"csr", !"wait_for_done_write"}
