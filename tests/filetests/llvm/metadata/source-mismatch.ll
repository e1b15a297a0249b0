; Two linked modules disagree about the OpenCL version.
; flags: -O0
; error: `!opencl.ocl.version` is both `!{i32 1, i32 2}` and `!{i32 2, i32 0}`

target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spir64-unknown-unknown"

define spir_kernel void @torn(i32 addrspace(1)* %out) {
  store i32 1, i32 addrspace(1)* %out, align 4
  ret void
}

!opencl.ocl.version = !{!0, !1}
!0 = !{i32 1, i32 2}
!1 = !{i32 2, i32 0}
