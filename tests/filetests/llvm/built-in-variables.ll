; SYCL front ends read built-ins from variables, whole or by the lane, and often through generic pointers.
; They are the same variables that the functions read. One that is only declared asks for nothing.
; count: 1 BuiltIn GlobalInvocationId
; never: GroupNonUniformBallot
; expect: 0 48 49 50 51

target triple = "spir64"

@__spirv_BuiltInGlobalInvocationId = external addrspace(1) constant <3 x i64>
@__spirv_BuiltInWorkgroupSize = external addrspace(1) constant <3 x i64>
@__spirv_BuiltInSubgroupLtMask = external addrspace(1) constant <4 x i32>

declare spir_func i64 @_Z13get_global_idj(i32)

define spir_kernel void @k(ptr addrspace(1) %out) {
  %ids = load <3 x i64>, ptr addrspace(4) addrspacecast (ptr addrspace(1) @__spirv_BuiltInGlobalInvocationId to ptr addrspace(4))
  %id = extractelement <3 x i64> %ids, i32 0
  %width = load i64, ptr addrspace(1) @__spirv_BuiltInWorkgroupSize
  %height = load i64, ptr addrspace(1) getelementptr (i8, ptr addrspace(1) @__spirv_BuiltInWorkgroupSize, i64 8)
  %padded = load <4 x i64>, ptr addrspace(1) @__spirv_BuiltInWorkgroupSize
  %again = extractelement <4 x i64> %padded, i32 0
  %axis = sub i64 %height, 1
  %place = getelementptr <3 x i64>, ptr addrspace(1) @__spirv_BuiltInWorkgroupSize, i64 0, i64 %axis
  %chosen = load i64, ptr addrspace(1) %place
  %area = mul i64 %chosen, %height
  %twice = add i64 %area, %width
  %thrice = add i64 %twice, %again
  %sum = add i64 %thrice, %id
  %narrow = trunc i64 %sum to i32
  %index = call spir_func i64 @_Z13get_global_idj(i32 0)
  %slot = getelementptr i32, ptr addrspace(1) %out, i64 %index
  store i32 %narrow, ptr addrspace(1) %slot
  ret void
}
