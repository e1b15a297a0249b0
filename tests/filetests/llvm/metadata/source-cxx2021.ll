; C++ for OpenCL 2021 rides on OpenCL 3.0. The version node repeats, as it does after linking.
; flags: -O0
; run: interpreter
; keep: OpMemoryModel Physical64 OpenCL\n
; keep: OpSource CPP_for_OpenCL 202100000\n

target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spir64-unknown-unknown"

define spir_kernel void @cxx(i32 addrspace(1)* %out) {
  store i32 1, i32 addrspace(1)* %out, align 4
  ret void
}

!opencl.ocl.version = !{!0, !0}
!opencl.cxx.version = !{!1}
!0 = !{i32 3, i32 0}
!1 = !{i32 2021, i32 0}
