; In memory the lanes of an odd width lie bit by bit, the first lowest.
; import: 15 19
; input: 0 0xffffffff
; input: 1 0x00a5c321
; expect: 0 0xfffd4532 0xa0 3

target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spir64"

@flags = addrspace(2) constant <8 x i1> <i1 0, i1 1, i1 0, i1 1, i1 1, i1 1, i1 1, i1 1>

define spir_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %nibbles = load <4 x i4>, ptr addrspace(1) %in, align 2
  %sums = add <4 x i4> %nibbles, <i4 1, i4 1, i4 2, i4 8>
  store <4 x i4> %sums, ptr addrspace(1) %out, align 2
  %third = getelementptr i8, ptr addrspace(1) %in, i64 2
  %bools = load <8 x i1>, ptr addrspace(1) %third, align 1
  %flags = load <8 x i1>, ptr addrspace(2) @flags, align 1
  %either = or <8 x i1> %bools, %flags
  %some = and <8 x i1> %either, <i1 1, i1 0, i1 1, i1 1, i1 1, i1 1, i1 1, i1 1>
  %place = getelementptr i8, ptr addrspace(1) %out, i64 2
  store <8 x i1> %some, ptr addrspace(1) %place, align 1
  %both = and <8 x i1> %bools, %flags
  %byte = bitcast <8 x i1> %both to i8
  %word = zext i8 %byte to i32
  %lane = extractelement <4 x i4> %nibbles, i32 2
  %three = zext i4 %lane to i32
  %out.1 = getelementptr i32, ptr addrspace(1) %out, i64 1
  store i32 %word, ptr addrspace(1) %out.1
  %out.2 = getelementptr i32, ptr addrspace(1) %out, i64 2
  store i32 %three, ptr addrspace(1) %out.2
  ret void
}
