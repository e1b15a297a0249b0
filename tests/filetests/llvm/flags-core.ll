; Unasked, the module is SPIR-V 1.0 with no extension, and keeps the flags that this can say.
; flags: -O0
; env: spv1.0
; run: interpreter
; keep: FPFastMathMode NotNaN\|NotInf\|NSZ\|AllowRecip\|Fast\n
; keep: FPFastMathMode NotNaN\n
; keep: LinkageAttributes "helper" Export
; keep: ContractionOff
; never: NoSignedWrap|OpExtension
target triple = "spir64"

@total = addrspace(1) global float 0.0

define linkonce_odr spir_func float @helper(float %a, float %b) {
  %fast = fmul fast float %a, %b
  %some = fadd nnan contract float %fast, %a
  %none = fsub float %some, %b
  store float %none, ptr addrspace(1) @total
  ret float %none
}

define spir_kernel void @k(ptr addrspace(1) %out, i32 %n, float %x) {
  %next = add nsw i32 %n, 1
  %place = getelementptr float, ptr addrspace(1) %out, i32 %next
  %result = call spir_func float @helper(float %x, float %x)
  store float %result, ptr addrspace(1) %place
  ret void
}
