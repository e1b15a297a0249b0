; Decorations in metadata hold, also where the operand is a constant: RTZ (39 1), RTP (39 2), saturation (28).
; input: 0 16777219 300
; expect: 0 16777218.0 255 16777218.0 16777218.0

target triple = "spir64"

define spir_kernel void @k(ptr addrspace(1) %data) !reqd_work_group_size !{i32 1, i32 1, i32 1} {
  %second = getelementptr i32, ptr addrspace(1) %data, i64 1
  %third = getelementptr i32, ptr addrspace(1) %data, i64 2, !spirv.Decorations !{!{i32 6442, i32 0, i32 1}}
  %fourth = getelementptr i32, ptr addrspace(1) %data, i64 3
  %large = load i32, ptr addrspace(1) %data
  %wide = load i32, ptr addrspace(1) %second
  %chopped = sitofp i32 %large to float, !spirv.Decorations !{!{i32 39, i32 1}}
  %byte = trunc i32 %wide to i8, !spirv.Decorations !{!{i32 28}}
  %clamped = zext i8 %byte to i32
  %folded = sitofp i32 16777219 to float, !spirv.Decorations !{!{i32 39, i32 1}}
  %raised = uitofp i32 16777217 to float, !spirv.Decorations !{!{i32 39, i32 2}}
  store float %chopped, ptr addrspace(1) %data
  store i32 %clamped, ptr addrspace(1) %second
  store float %folded, ptr addrspace(1) %third
  store float %raised, ptr addrspace(1) %fourth
  ret void
}
