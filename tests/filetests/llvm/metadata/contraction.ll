; The instructions decide contraction; the module-level marker does not.
; flags: -O0
; run: interpreter
; keep: OpExecutionMode %lone_add ContractionOff\n
; keep: OpExecutionMode %via_callee ContractionOff\n
; keep: OpExecutionMode %via_import ContractionOff\n
; never: OpExecutionMode %flagged\b
; never: OpExecutionMode %fused\b
; never: OpExecutionMode %mul_only\b

target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spir64-unknown-unknown"

declare float @llvm.fmuladd.f32(float, float, float)
declare spir_func float @elsewhere(float)

define spir_func float @minus(float %x, float %y) {
  %d = fsub float %x, %y
  ret float %d
}

define spir_kernel void @lone_add(float addrspace(1)* %out, float %a, float %b) {
  %r = fadd float %a, %b
  store float %r, float addrspace(1)* %out
  ret void
}

define spir_kernel void @via_callee(float addrspace(1)* %out, float %a, float %b) {
  %r = call spir_func float @minus(float %a, float %b)
  store float %r, float addrspace(1)* %out
  ret void
}

define spir_kernel void @via_import(float addrspace(1)* %out, float %a, float %b) {
  %r = call spir_func float @elsewhere(float %a)
  store float %r, float addrspace(1)* %out
  ret void
}

define spir_kernel void @flagged(float addrspace(1)* %out, float %a, float %b) {
  %m = fmul float %a, %b
  %r = fadd contract float %m, %a
  store float %r, float addrspace(1)* %out
  ret void
}

define spir_kernel void @fused(float addrspace(1)* %out, float %a, float %b) {
  %r = call float @llvm.fmuladd.f32(float %a, float %b, float %a)
  store float %r, float addrspace(1)* %out
  ret void
}

define spir_kernel void @mul_only(float addrspace(1)* %out, float %a, float %b) {
  %r = fmul float %a, %b
  store float %r, float addrspace(1)* %out
  ret void
}

!opencl.enable.FP_CONTRACT = !{}
!opencl.ocl.version = !{!0}
!0 = !{i32 1, i32 2}
