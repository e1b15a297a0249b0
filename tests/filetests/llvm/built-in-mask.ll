; A built-in brings its capability and version, and a decoration can name it as well as a symbol can.
; flags: -O0
; env: spv1.3
; run: interpreter
; keep: OpCapability GroupNonUniformBallot
; keep: BuiltIn SubgroupLtMask
; keep: BuiltIn WorkDim
; never: OpVariable \S+ CrossWorkgroup

target triple = "spir64"

@__spirv_BuiltInSubgroupLtMask = external addrspace(1) constant <4 x i32>
@dimensions = external addrspace(1) constant i32, !spirv.Decorations !{!{i32 11, i32 30}}

define spir_kernel void @k(ptr addrspace(1) %out) {
  %mask = load <4 x i32>, ptr addrspace(1) @__spirv_BuiltInSubgroupLtMask
  %count = load i32, ptr addrspace(1) @dimensions
  %both = insertelement <4 x i32> %mask, i32 %count, i32 3
  store <4 x i32> %both, ptr addrspace(1) %out
  ret void
}
