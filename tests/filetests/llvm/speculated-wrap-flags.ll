; Wrapping against a flag is poison in LLVM and undefined behaviour in SPIR-V. So a flag stays only where the
; poison would reach an address, a branch or a divisor for certain: here on the two subtractions.
; flags: -O0 --target-env spv1.4
; env: spv1.4
; run: interpreter
; count: 2 Wrap
; check: OpDecorate [[index:%\w+]] NoSignedWrap
; check: OpDecorate [[count:%\w+]] NoUnsignedWrap
; check: [[index]] = OpISub
; check: [[count]] = OpISub

target triple = "spir64"

declare spir_func void @may_not_return()

define spir_kernel void @k(ptr addrspace(1) %out, i32 %n) {
entry:
  %speculated = add nsw i32 %n, 1
  %hoisted = mul nuw nsw i32 %n, 3
  %before_call = shl nsw i32 %n, 2
  call spir_func void @may_not_return()
  %is_small = icmp slt i32 %n, 100
  %chosen = select i1 %is_small, i32 %speculated, i32 0
  %index = sub nsw i32 %chosen, %before_call
  %place = getelementptr i32, ptr addrspace(1) %out, i32 %index
  store i32 %speculated, ptr addrspace(1) %place
  %count = sub nuw i32 %n, 5
  %is_few = icmp ult i32 %count, 10
  br i1 %is_few, label %guarded, label %end
guarded:
  %far = getelementptr i32, ptr addrspace(1) %out, i32 %hoisted
  store i32 0, ptr addrspace(1) %far
  br label %end
end:
  ret void
}
