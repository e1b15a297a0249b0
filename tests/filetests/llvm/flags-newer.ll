; A newer target and extensions keep more. From 1.4 on the entry point lists the variables of its callees.
; flags: -O0 --target-env spv1.4 --spirv-ext +all,-SPV_KHR_no_integer_wrap_decoration
; env: spv1.4
; run: interpreter
; keep: Version: 1.4
; keep: OpEntryPoint Kernel %k "k" %total
; keep: FPFastMathMode NotNaN\|NotInf\|NSZ\|AllowRecip\|AllowContract\|AllowReassoc\|AllowTransform\n
; keep: FPFastMathMode NotNaN\|AllowContract\n
; keep: NoSignedWrap
; keep: LinkageAttributes "helper" LinkOnceODR
; keep: OpExecutionModeId %k FPFastMathDefault %float %uint_0
; never: ContractionOff|no_integer_wrap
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
  %result = call spir_func float @helper(float %x, float %x)
  %next = add nsw i32 %n, 1
  %place = getelementptr float, ptr addrspace(1) %out, i32 %next
  store float %result, ptr addrspace(1) %place
  ret void
}
