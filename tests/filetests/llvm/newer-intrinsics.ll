; import: 19
; input: 0 0 0 0 0 0 0 0 0 0 0 0 0 12 7 0
; input: 1 12.0
; input: 2 0x30000000
; expect: 0 0.75 4 12.0 -3 0x7fffffff 0xc0000000 24.0 1 0x4e400000 12.0 12 0 0xfffffffb 0 5

target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spir64"

define spir_kernel void @k(ptr addrspace(1) %out, float %x, i32 %n) !reqd_work_group_size !{i32 1, i32 1, i32 1} {
  %parts = call {float, i32} @llvm.frexp.f32.i32(float %x)
  %fraction = extractvalue {float, i32} %parts, 0
  %exponent = extractvalue {float, i32} %parts, 1
  %number = call float @llvm.minimumnum.f32(float 0x7FF8000000000000, float %x)
  %tie = fsub float 9.5, %x
  %away = call i32 @llvm.lround.i32.f32(float %tie)
  %most = call i32 @llvm.sshl.sat.i32(i32 %n, i32 2)
  %fits = call i32 @llvm.ushl.sat.i32(i32 %n, i32 2)
  %sum = call float @llvm.experimental.constrained.fadd.f32(float %x, float %x, metadata !"round.tonearest", metadata !"fpexcept.strict")
  %less = call i1 @llvm.experimental.constrained.fcmps.f32(float %x, float %sum, metadata !"olt", metadata !"fpexcept.strict")
  %truth = zext i1 %less to i32
  %odd = or i32 %n, 63
  %down = call float @llvm.experimental.constrained.sitofp.f32.i32(i32 %odd, metadata !"round.towardzero", metadata !"fpexcept.ignore")
  %fenced = call float @llvm.arithmetic.fence.f32(float %x)
  %flags = getelementptr i32, ptr addrspace(1) %out, i64 12
  %old = atomicrmw nand ptr addrspace(1) %flags, i32 6 seq_cst
  %counter = getelementptr i32, ptr addrspace(1) %out, i64 13
  %last = atomicrmw uinc_wrap ptr addrspace(1) %counter, i32 7 monotonic
  %countdown = getelementptr i32, ptr addrspace(1) %out, i64 14
  %zero = atomicrmw udec_wrap ptr addrspace(1) %countdown, i32 5 acq_rel
  %out.0 = getelementptr i32, ptr addrspace(1) %out, i64 0
  store float %fraction, ptr addrspace(1) %out.0
  %out.1 = getelementptr i32, ptr addrspace(1) %out, i64 1
  store i32 %exponent, ptr addrspace(1) %out.1
  %out.2 = getelementptr i32, ptr addrspace(1) %out, i64 2
  store float %number, ptr addrspace(1) %out.2
  %out.3 = getelementptr i32, ptr addrspace(1) %out, i64 3
  store i32 %away, ptr addrspace(1) %out.3
  %out.4 = getelementptr i32, ptr addrspace(1) %out, i64 4
  store i32 %most, ptr addrspace(1) %out.4
  %out.5 = getelementptr i32, ptr addrspace(1) %out, i64 5
  store i32 %fits, ptr addrspace(1) %out.5
  %out.6 = getelementptr i32, ptr addrspace(1) %out, i64 6
  store float %sum, ptr addrspace(1) %out.6
  %out.7 = getelementptr i32, ptr addrspace(1) %out, i64 7
  store i32 %truth, ptr addrspace(1) %out.7
  %out.8 = getelementptr i32, ptr addrspace(1) %out, i64 8
  store float %down, ptr addrspace(1) %out.8
  %out.9 = getelementptr i32, ptr addrspace(1) %out, i64 9
  store float %fenced, ptr addrspace(1) %out.9
  %out.10 = getelementptr i32, ptr addrspace(1) %out, i64 10
  store i32 %old, ptr addrspace(1) %out.10
  %out.11 = getelementptr i32, ptr addrspace(1) %out, i64 11
  store i32 %zero, ptr addrspace(1) %out.11
  ret void
}

declare float @llvm.minimumnum.f32(float, float)
