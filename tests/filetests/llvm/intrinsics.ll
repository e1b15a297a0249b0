; Intrinsics on floats and memory, bool vectors, and LLVM's own atomics and tables.
; flags: -O2
; input: 1 -2.5 0.0 -0.0 0x7fc00000 1 0x01020304 0x05060708 0x090a0b0c 3 -1 5 -7
; expect: 0 2.5 -3.0 -2.0 -2.5 -0.0 1 127 0 0x02030404 0x06070801 0x09030305 10 5 1 10 6 1 30 -7.5 0x0304 -1 0x020304
target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spir64-unknown-unknown"

@switch.table = private unnamed_addr constant [3 x i32] [i32 10, i32 30, i32 50]

define internal void @put(ptr %cursor, i32 %value) {
  %place = load ptr addrspace(1), ptr %cursor
  store i32 %value, ptr addrspace(1) %place
  %next = getelementptr i8, ptr addrspace(1) %place, i64 4
  store ptr addrspace(1) %next, ptr %cursor
  ret void
}

define internal void @put_float(ptr %cursor, float %value) {
  %bits = bitcast float %value to i32
  call void @put(ptr %cursor, i32 %bits)
  ret void
}

define spir_kernel void @intrinsics(ptr addrspace(1) %out, ptr addrspace(1) %in) !reqd_work_group_size !{i32 1} {
  %cursor = alloca ptr addrspace(1)
  %bytes = alloca [3 x i32]
  store ptr addrspace(1) %out, ptr %cursor
  %floats = load <4 x float>, ptr addrspace(1) %in
  %x = extractelement <4 x float> %floats, i32 0
  %zero = extractelement <4 x float> %floats, i32 1
  %minus_zero = extractelement <4 x float> %floats, i32 2
  %nan = extractelement <4 x float> %floats, i32 3
  %one_at = getelementptr i8, ptr addrspace(1) %in, i64 16
  %one = load i32, ptr addrspace(1) %one_at

  %abs = call float @llvm.fabs.f32(float %x)
  call void @put_float(ptr %cursor, float %abs)
  %round = call float @llvm.round.f32(float %x)
  call void @put_float(ptr %cursor, float %round)
  %even = call float @llvm.roundeven.f32(float %x)
  call void @put_float(ptr %cursor, float %even)
  %minnum = call float @llvm.minnum.f32(float %nan, float %x)
  call void @put_float(ptr %cursor, float %minnum)
  %minimum = call float @llvm.minimum.f32(float %zero, float %minus_zero)
  call void @put_float(ptr %cursor, float %minimum)
  %maximum = call float @llvm.maximum.f32(float %nan, float %x)
  %is_nan = call i1 @llvm.is.fpclass.f32(float %maximum, i32 3)
  %is_nan.32 = zext i1 %is_nan to i32
  call void @put(ptr %cursor, i32 %is_nan.32)
  %large = fmul float %x, -100.0
  %most = call i8 @llvm.fptosi.sat.i8.f32(float %large)
  %most.32 = sext i8 %most to i32
  call void @put(ptr %cursor, i32 %most.32)
  %least = call i32 @llvm.fptoui.sat.i32.f32(float %x)
  call void @put(ptr %cursor, i32 %least)

  %source = getelementptr i32, ptr addrspace(1) %in, i64 5
  call void @llvm.memcpy.p0.p1.i64(ptr %bytes, ptr addrspace(1) %source, i64 12, i1 false)
  %second = getelementptr i8, ptr %bytes, i32 %one
  call void @llvm.memmove.p0.p0.i64(ptr %second, ptr %bytes, i64 8, i1 false)
  %ninth = getelementptr i8, ptr %bytes, i64 9
  %two = shl i32 %one, 1
  call void @llvm.memset.p0.i32(ptr %ninth, i8 3, i32 %two, i1 false)
  %moved = load [3 x i32], ptr %bytes
  %moved.0 = extractvalue [3 x i32] %moved, 0
  call void @put(ptr %cursor, i32 %moved.0)
  %moved.1 = extractvalue [3 x i32] %moved, 1
  call void @put(ptr %cursor, i32 %moved.1)
  %moved.2 = extractvalue [3 x i32] %moved, 2
  call void @put(ptr %cursor, i32 %moved.2)

  %ints_at = getelementptr <4 x i32>, ptr addrspace(1) %in, i64 2
  %ints = load <4 x i32>, ptr addrspace(1) %ints_at
  %signs = icmp slt <4 x i32> %ints, zeroinitializer
  %mask = bitcast <4 x i1> %signs to i4
  %mask.32 = zext i4 %mask to i32
  call void @put(ptr %cursor, i32 %mask.32)
  %greatest = call i32 @llvm.vector.reduce.smax.v4i32(<4 x i32> %ints)
  call void @put(ptr %cursor, i32 %greatest)
  %lanes = bitcast i4 %mask to <4 x i1>
  %last = extractelement <4 x i1> %lanes, i32 %one
  %last.32 = zext i1 %last to i32
  call void @put(ptr %cursor, i32 %last.32)

  %cell = getelementptr i32, ptr addrspace(1) %in, i64 100
  store atomic i32 10, ptr addrspace(1) %cell syncscope("device") release, align 4
  %before = atomicrmw sub ptr addrspace(1) %cell, i32 4 syncscope("device") monotonic
  call void @put(ptr %cursor, i32 %before)
  %pair = cmpxchg ptr addrspace(1) %cell, i32 6, i32 9 syncscope("device") acq_rel acquire
  %odd = icmp eq i32 %one, 1
  %chosen = select i1 %odd, { i32, i1 } %pair, { i32, i1 } zeroinitializer
  %old = extractvalue { i32, i1 } %chosen, 0
  call void @put(ptr %cursor, i32 %old)
  %exchanged = extractvalue { i32, i1 } %chosen, 1
  %exchanged.32 = zext i1 %exchanged to i32
  call void @put(ptr %cursor, i32 %exchanged.32)

  %entry = getelementptr inbounds [3 x i32], ptr @switch.table, i32 0, i32 %one
  %looked_up = load i32, ptr %entry
  call void @put(ptr %cursor, i32 %looked_up)
  %pairs = shufflevector <4 x float> %floats, <4 x float> poison, <2 x i32> zeroinitializer
  %sum = call float @llvm.vector.reduce.fadd.v2f32(float %x, <2 x float> %pairs)
  call void @put_float(ptr %cursor, float %sum)
  %three_bytes = load i24, ptr addrspace(1) %source
  %vector = bitcast i24 %three_bytes to <3 x i8>
  %shorter = insertelement <3 x i8> %vector, i8 0, i32 2
  %joined = bitcast <3 x i8> %shorter to i24
  %joined.32 = zext i24 %joined to i32
  call void @put(ptr %cursor, i32 %joined.32)
  %is_negative_normal = call i1 @llvm.is.fpclass.f32(float %x, i32 8)
  %all = sext i1 %is_negative_normal to i32
  call void @put(ptr %cursor, i32 %all)
  %padded = load { i24 }, ptr addrspace(1) %source
  %member = extractvalue { i24 } %padded, 0
  %member.32 = zext i24 %member to i32
  call void @put(ptr %cursor, i32 %member.32)
  ret void
}

declare float @llvm.fabs.f32(float)
declare float @llvm.round.f32(float)
declare float @llvm.roundeven.f32(float)
declare float @llvm.minnum.f32(float, float)
declare float @llvm.minimum.f32(float, float)
declare float @llvm.maximum.f32(float, float)
declare i1 @llvm.is.fpclass.f32(float, i32)
declare i8 @llvm.fptosi.sat.i8.f32(float)
declare i32 @llvm.fptoui.sat.i32.f32(float)
declare void @llvm.memcpy.p0.p1.i64(ptr, ptr addrspace(1), i64, i1)
declare void @llvm.memmove.p0.p0.i64(ptr, ptr, i64, i1)
declare void @llvm.memset.p0.i32(ptr, i8, i32, i1)
declare i32 @llvm.vector.reduce.smax.v4i32(<4 x i32>)
declare float @llvm.vector.reduce.fadd.v2f32(float, <2 x float>)
