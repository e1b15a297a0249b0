; import: 15 19
; flags: -O2 --spirv-ext +SPV_EXT_shader_atomic_float16_add
; check: OpCapability AtomicFloat16AddEXT
; run: interpreter
; input: 0 0x12343c00
; expect: 0 0x12344200

target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spir64"

define spir_kernel void @k(ptr addrspace(1) %out) !reqd_work_group_size !{i32 1, i32 1, i32 1} {
  %old = atomicrmw fadd ptr addrspace(1) %out, half 2.0 monotonic
  ret void
}
