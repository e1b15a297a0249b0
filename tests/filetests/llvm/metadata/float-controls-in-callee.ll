; A function may ask for the modes that its kernel has. Nothing is folded as if they were the usual ones.
; flags: -O2 --spirv-ext +SPV_INTEL_float_controls2
; env: spv1.4
; run: interpreter
; keep: RoundingModeRTPINTEL 32
; keep: OpFAdd

target triple = "spir64"

define spir_func float @nudged(float %x) "VCFloatControl"="16" {
  %sum = fadd float %x, 0x3E10000000000000
  ret float %sum
}

define spir_kernel void @k(ptr addrspace(1) %out) "VCFloatControl"="16" {
  %result = call spir_func float @nudged(float 1.0)
  store float %result, ptr addrspace(1) %out
  ret void
}
