; A destructor that is a finalizer already does not run twice.
; flags: -O0
; run: no
; count: 1 OpEntryPoint
; keep: OpExecutionMode %last Finalizer

target triple = "spir64"

@llvm.global_dtors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @last, ptr null }]

define spir_kernel void @last() {
  ret void
}

!spirv.ExecutionMode = !{!0}
!0 = !{ptr @last, i32 34}
