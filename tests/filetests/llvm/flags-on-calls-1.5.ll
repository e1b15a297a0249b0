; Before SPIR-V 1.6 only arithmetic has a fast-math mode.
; flags: -O0 --target-env spv1.5
; env: spv1.5
; run: interpreter
; never: FPFastMathMode

target triple = "spir64"

declare float @llvm.sqrt.f32(float)
declare spir_func float @_Z3sinf(float)

define spir_kernel void @k(ptr addrspace(1) %out, float %x) {
  %minus = fneg nsz float %x
  %root = call ninf float @llvm.sqrt.f32(float %minus)
  %sine = call arcp spir_func float @_Z3sinf(float %root)
  %is_less = fcmp nnan olt float %sine, %x
  store i1 %is_less, ptr addrspace(1) %out
  ret void
}
