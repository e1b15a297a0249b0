; A bfloat is computed as a float. 257 lies between two of them, and goes to the even one.
; import: 15 19
; env: spv1.6
; flags: -O2 --spirv-ext +SPV_KHR_bfloat16,+SPV_EXT_float8
; check: OpTypeFloat 16 BFloat16KHR
; run: interpreter
; input: 1 256.0
; expect: 0 -256.0 16.0 1.5

target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spir64"

define spir_kernel void @k(ptr addrspace(1) %out, float %x) {
  %narrow = fptrunc float %x to bfloat
  %sum = fadd bfloat %narrow, 0xR3F80
  %negative = fneg bfloat %sum
  %wide = fpext bfloat %negative to float
  %root = call bfloat @llvm.sqrt.bf16(bfloat %narrow)
  %sixteen = fpext bfloat %root to float
  %half = call spir_func half @_Z36__builtin_spirv_ConvertE4M3ToFP16EXTc(i8 60)
  %small = fpext half %half to float
  %out.0 = getelementptr i32, ptr addrspace(1) %out, i64 0
  store float %wide, ptr addrspace(1) %out.0
  %out.1 = getelementptr i32, ptr addrspace(1) %out, i64 1
  store float %sixteen, ptr addrspace(1) %out.1
  %out.2 = getelementptr i32, ptr addrspace(1) %out, i64 2
  store float %small, ptr addrspace(1) %out.2
  ret void
}

declare bfloat @llvm.sqrt.bf16(bfloat)
declare spir_func half @_Z36__builtin_spirv_ConvertE4M3ToFP16EXTc(i8)
