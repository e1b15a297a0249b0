; The memory model Simple (0) brings the capability that it needs.
; run: interpreter
; keep: OpCapability Shader
; keep: OpMemoryModel Physical64 Simple

target triple = "spir64"

define spir_kernel void @k(ptr addrspace(1) %out) {
  store i32 1, ptr addrspace(1) %out
  ret void
}

!spirv.MemoryModel = !{!0}
!0 = !{i32 2, i32 0}
