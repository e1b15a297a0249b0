; A frozen value is arbitrary but fixed, whichever way the undefined one came. Each is stored twice, and then the
; difference of the two places, which start unequal.
; run: device
; never: OpUndef|0xFFFFFFFF|4294967295|NotNaN
; input: 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16
; input: 1 40
; expect: 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0

target triple = "spir64"

define internal spir_func void @twice(ptr addrspace(1) %out, i64 %pair, i32 %any) {
  %fixed = freeze i32 %any
  %first = getelementptr [2 x i32], ptr addrspace(1) %out, i64 %pair, i64 0
  %second = getelementptr [2 x i32], ptr addrspace(1) %out, i64 %pair, i64 1
  store i32 %fixed, ptr addrspace(1) %first
  store i32 %fixed, ptr addrspace(1) %second
  %a = load volatile i32, ptr addrspace(1) %first
  %b = load volatile i32, ptr addrspace(1) %second
  %difference = sub i32 %a, %b
  store i32 %difference, ptr addrspace(1) %first
  store i32 %difference, ptr addrspace(1) %second
  ret void
}

define spir_kernel void @k(ptr addrspace(1) %out, i32 %n) !reqd_work_group_size !{i32 1, i32 1, i32 1} {
entry:
  %unset = alloca i32
  %source = alloca [2 x i32]
  %copy = alloca [2 x i32]
  %half = insertelement <2 x i32> poison, i32 %n, i32 0
  %lane = extractelement <2 x i32> %half, i32 1
  call spir_func void @twice(ptr addrspace(1) %out, i64 0, i32 %lane)
  %mixed = shufflevector <2 x i32> %half, <2 x i32> %half, <2 x i32> <i32 0, i32 undef>
  %skipped = extractelement <2 x i32> %mixed, i32 1
  call spir_func void @twice(ptr addrspace(1) %out, i64 1, i32 %skipped)
  %garbage = load i32, ptr %unset
  call spir_func void @twice(ptr addrspace(1) %out, i64 2, i32 %garbage)
  call void @llvm.memcpy.p0.p0.i64(ptr %copy, ptr %source, i64 8, i1 false)
  %copied = load i32, ptr %copy
  call spir_func void @twice(ptr addrspace(1) %out, i64 3, i32 %copied)
  %far = shl i32 %n, 33
  call spir_func void @twice(ptr addrspace(1) %out, i64 4, i32 %far)
  %nan = fdiv nnan float 0.0, 0.0
  %bits = bitcast float %nan to i32
  call spir_func void @twice(ptr addrspace(1) %out, i64 5, i32 %bits)
  %huge = fptosi float 0x4400000000000000 to i32
  call spir_func void @twice(ptr addrspace(1) %out, i64 6, i32 %huge)
  %is_zero = icmp eq i32 %n, 0
  br i1 %is_zero, label %set, label %join
set:
  br label %join
join:
  %maybe = phi i32 [ undef, %entry ], [ 1, %set ]
  call spir_func void @twice(ptr addrspace(1) %out, i64 7, i32 %maybe)
  ret void
}

declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
