; One new kernel runs the constructors by rising priority, and another the destructors by falling priority.
; flags: -O0
; run: no
; count: 1 Initializer
; count: 1 Finalizer
; check: OpEntryPoint Kernel %late "late"
; check: OpExecutionMode %__spvforge_constructors Initializer
; check: OpExecutionMode %__spvforge_destructors Finalizer
; check: %__spvforge_constructors = OpFunction
; check: OpFunctionCall %void %early
; next: OpFunctionCall %void %late_body
; next: OpFunctionCall %void %stated
; check: %__spvforge_destructors = OpFunction
; check: OpFunctionCall %void %stated
; next: OpFunctionCall %void %early

target triple = "spir64"

@llvm.global_ctors = appending global [2 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 200, ptr @late, ptr null }, { i32, ptr, ptr } { i32 101, ptr @early, ptr null }]
@llvm.global_dtors = appending global [2 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 1, ptr @early, ptr null }, { i32, ptr, ptr } { i32 2, ptr @stated, ptr null }]

define internal spir_func void @early() {
  ret void
}

define spir_kernel void @late() {
  ret void
}

define internal spir_func void @stated() {
  ret void
}

!spirv.ExecutionMode = !{!0}
!0 = !{ptr @stated, i32 33}
