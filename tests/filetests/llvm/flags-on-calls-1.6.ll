; From SPIR-V 1.6 on, comparisons, negations and maths functions have fast-math modes too.
; flags: -O0 --target-env spv1.6
; env: spv1.6
; run: interpreter
; count: 4 FPFastMathMode
; check: FPFastMathMode NSZ
; check: FPFastMathMode NotInf
; check: FPFastMathMode AllowRecip
; check: FPFastMathMode NotNaN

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
