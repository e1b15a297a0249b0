; LLVM's own orders know no address spaces, so they name both local and global memory.
; flags: -O0
; run: interpreter
; check: OpAtomicStore {{.*}} %uint_772
; check: OpAtomicCompareExchange {{.*}} %uint_784 %uint_0

target triple = "spir64"

define spir_kernel void @k(ptr addrspace(1) %flag) {
  store atomic i32 1, ptr addrspace(1) %flag release, align 4
  %old = cmpxchg ptr addrspace(1) %flag, i32 1, i32 2 seq_cst monotonic
  ret void
}
