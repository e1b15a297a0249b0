; The host may leave anything in the spare bits of an argument.
; input: 1 -1
; expect: 0 0xFFFFFF

target triple = "spir64"

define spir_kernel void @k(ptr addrspace(1) %out, i24 %n) {
  %wide = zext i24 %n to i32
  store i32 %wide, ptr addrspace(1) %out
  ret void
}
