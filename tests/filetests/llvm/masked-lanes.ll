; Vectors of pointers, and accesses that touch only some lanes.
; import: 15 19
; input: 0 0 0 0 0 50 51 52 53 60 61 62 63 70 71 72 73
; input: 1 10 11 12 13 14 15 16 17
; input: 2 1
; expect: 0 17 -2 13 11 10 51 12 13 13 12 62 10 10 12 13 73 15

target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spir64"

define spir_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in, i32 %n) {
  %one = insertelement <4 x i32> poison, i32 %n, i32 0
  %ns = shufflevector <4 x i32> %one, <4 x i32> poison, <4 x i32> zeroinitializer
  %mask = icmp ne <4 x i32> %ns, <i32 0, i32 1, i32 2, i32 3>
  %sources = getelementptr {i32, i32}, ptr addrspace(1) %in, <4 x i32> <i32 3, i32 100000000, i32 1, i32 0>, i32 1
  %gathered = call <4 x i32> @llvm.masked.gather.v4i32.v4p1(<4 x ptr addrspace(1)> %sources, i32 4, <4 x i1> %mask, <4 x i32> <i32 -1, i32 -2, i32 -3, i32 -4>)
  store <4 x i32> %gathered, ptr addrspace(1) %out
  %loaded = call <4 x i32> @llvm.masked.load.v4i32.p1(ptr addrspace(1) %in, i32 16, <4 x i1> %mask, <4 x i32> zeroinitializer)
  %second = getelementptr i32, ptr addrspace(1) %out, i64 4
  call void @llvm.masked.store.v4i32.p1(<4 x i32> %loaded, ptr addrspace(1) %second, i32 4, <4 x i1> %mask)
  %targets = getelementptr i32, ptr addrspace(1) %out, <4 x i64> <i64 11, i64 10, i64 9, i64 8>
  call void @llvm.masked.scatter.v4i32.v4p1(<4 x i32> %loaded, <4 x ptr addrspace(1)> %targets, i32 4, <4 x i1> %mask)
  %kept = alloca <4 x i32>
  store <4 x i32> <i32 70, i32 71, i32 72, i32 73>, ptr %kept
  call void @llvm.masked.compressstore.v4i32(<4 x i32> %loaded, ptr %kept, <4 x i1> %mask)
  %compressed = load <4 x i32>, ptr %kept
  %fourth = getelementptr i32, ptr addrspace(1) %out, i64 12
  store <4 x i32> %compressed, ptr addrspace(1) %fourth
  %moved = getelementptr i32, <4 x ptr addrspace(1)> %sources, i32 2
  %pointer = extractelement <4 x ptr addrspace(1)> %moved, i32 2
  %value = load i32, ptr addrspace(1) %pointer
  %out.16 = getelementptr i32, ptr addrspace(1) %out, i64 16
  store i32 %value, ptr addrspace(1) %out.16
  ret void
}

declare <4 x i32> @llvm.masked.gather.v4i32.v4p1(<4 x ptr addrspace(1)>, i32, <4 x i1>, <4 x i32>)
declare <4 x i32> @llvm.masked.load.v4i32.p1(ptr addrspace(1), i32, <4 x i1>, <4 x i32>)
declare void @llvm.masked.store.v4i32.p1(<4 x i32>, ptr addrspace(1), i32, <4 x i1>)
declare void @llvm.masked.scatter.v4i32.v4p1(<4 x i32>, <4 x ptr addrspace(1)>, i32, <4 x i1>)
declare void @llvm.masked.compressstore.v4i32(<4 x i32>, ptr, <4 x i1>)
