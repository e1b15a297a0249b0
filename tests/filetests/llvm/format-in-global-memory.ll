; import: 15 19
; check: [[format:%\w+]] = OpVariable {{.*}} UniformConstant
; check: printf
; never: OpExtension
; run: no

target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spir64"

@format = private addrspace(1) constant [4 x i8] c"%d\0A\00"

define spir_kernel void @k(i32 %n) {
  %count = call spir_func i32 (ptr addrspace(4), ...) @printf(ptr addrspace(4) addrspacecast (ptr addrspace(1) @format to ptr addrspace(4)), i32 %n)
  ret void
}

declare spir_func i32 @printf(ptr addrspace(4), ...)
