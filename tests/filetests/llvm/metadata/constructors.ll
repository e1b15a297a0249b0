; Listed constructors become initializers. A new kernel calls the destructors. Neither list becomes a variable.
; flags: -O0
; run: interpreter
; keep: OpExecutionMode %set_up Initializer\n
; keep: OpExecutionMode %__spvforge_destructors Finalizer\n
; never: OpExecutionMode %tear_down\b
; never: OpExecutionMode %work\b
; never: OpCapability FunctionPointersINTEL\b

target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spir64-unknown-unknown"

@state = addrspace(1) global i32 0, align 4
@llvm.global_ctors = appending global [1 x { i32, void ()*, i8* }] [{ i32, void ()*, i8* } { i32 65535, void ()* @set_up, i8* null }]
@llvm.global_dtors = appending global [1 x { i32, void ()*, i8* }] [{ i32, void ()*, i8* } { i32 65535, void ()* @tear_down, i8* null }]

define spir_kernel void @set_up() {
  store i32 7, i32 addrspace(1)* @state, align 4
  ret void
}

define spir_kernel void @tear_down() {
  store i32 0, i32 addrspace(1)* @state, align 4
  ret void
}

define spir_kernel void @work(i32 addrspace(1)* %out) {
  store i32 1, i32 addrspace(1)* %out, align 4
  ret void
}

!opencl.ocl.version = !{!0}
!0 = !{i32 2, i32 0}
