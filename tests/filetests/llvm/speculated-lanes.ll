; LLVM reads a lane ahead of the test that it is there. SPIR-V may not, so the index is kept inside.
; flags: -O0
; check: [[masked:%\w+]] = OpBitwiseAnd %uint {{%\w+}} %uint_3
; next: OpVectorExtractDynamic %uint {{%\w+}} [[masked]]
; check: [[least:%\w+]] = OpExtInst %uint {{%\w+}} u_min {{%\w+}} %uint_2
; next: OpVectorInsertDynamic {{.*}} [[least]]
; input: 1 1000000
; expect: 0 7

target triple = "spir64"

define spir_kernel void @k(ptr addrspace(1) %out, i32 %n) {
  %lane = extractelement <4 x i32> <i32 1, i32 2, i32 3, i32 4>, i32 %n
  %changed = insertelement <3 x i32> zeroinitializer, i32 %lane, i32 %n
  %first = extractelement <3 x i32> %changed, i32 0
  %is_there = icmp ult i32 %n, 3
  %result = select i1 %is_there, i32 %first, i32 7
  store i32 %result, ptr addrspace(1) %out
  ret void
}
