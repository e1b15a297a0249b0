; A rounding that the target has no mode for moves onto each operation, a conversion too.
; flags: -O2 --target-env opencl2.2
; input: 0 0x3f800000 0x30800000 0x01000001
; expect: 0 0x3f800001 0x3f800000 0x4b800001
; never: OpExecutionMode .* Rounding
target triple = "spir64"

define spir_kernel void @k(ptr addrspace(1) %data) "VCFloatControl"="16" !reqd_work_group_size !{i32 1} {
  %second = getelementptr i32, ptr addrspace(1) %data, i64 1
  %third = getelementptr i32, ptr addrspace(1) %data, i64 2
  %one = load float, ptr addrspace(1) %data
  %tiny = load float, ptr addrspace(1) %second
  %odd = load i32, ptr addrspace(1) %third
  %sum = fadd float %one, %tiny
  %difference = fsub float %one, %tiny
  %converted = sitofp i32 %odd to float
  store float %sum, ptr addrspace(1) %data
  store float %difference, ptr addrspace(1) %second
  store float %converted, ptr addrspace(1) %third
  ret void
}
