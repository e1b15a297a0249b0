; Every element code; a scalar has lane count 0; signedness is lost.
; flags: -O0
; run: interpreter
; keep: OpExecutionMode %c1 VecTypeHint 0\n
; keep: OpExecutionMode %s2 VecTypeHint 131073\n
; keep: OpExecutionMode %u4 VecTypeHint 262146\n
; keep: OpExecutionMode %l3 VecTypeHint 196611\n
; keep: OpExecutionMode %h8 VecTypeHint 524292\n
; keep: OpExecutionMode %f1 VecTypeHint 5\n
; keep: OpExecutionMode %d16 VecTypeHint 1048582\n

target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spir64-unknown-unknown"

define spir_kernel void @c1(i32 addrspace(1)* %out) !vec_type_hint !1 {
  store i32 0, i32 addrspace(1)* %out, align 4
  ret void
}

define spir_kernel void @s2(i32 addrspace(1)* %out) !vec_type_hint !2 {
  store i32 1, i32 addrspace(1)* %out, align 4
  ret void
}

define spir_kernel void @u4(i32 addrspace(1)* %out) !vec_type_hint !3 {
  store i32 2, i32 addrspace(1)* %out, align 4
  ret void
}

define spir_kernel void @l3(i32 addrspace(1)* %out) !vec_type_hint !4 {
  store i32 3, i32 addrspace(1)* %out, align 4
  ret void
}

define spir_kernel void @h8(i32 addrspace(1)* %out) !vec_type_hint !5 {
  store i32 4, i32 addrspace(1)* %out, align 4
  ret void
}

define spir_kernel void @f1(i32 addrspace(1)* %out) !vec_type_hint !6 {
  store i32 5, i32 addrspace(1)* %out, align 4
  ret void
}

define spir_kernel void @d16(i32 addrspace(1)* %out) !vec_type_hint !7 {
  store i32 6, i32 addrspace(1)* %out, align 4
  ret void
}

!opencl.ocl.version = !{!0}
!0 = !{i32 1, i32 2}
!1 = !{i8 undef, i32 1}
!2 = !{<2 x i16> undef, i32 0}
!3 = !{<4 x i32> undef, i32 0}
!4 = !{<3 x i64> undef, i32 1}
!5 = !{<8 x half> undef, i32 0}
!6 = !{float undef, i32 0}
!7 = !{<16 x double> undef, i32 0}
