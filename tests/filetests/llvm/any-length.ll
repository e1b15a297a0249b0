; Vectors of lengths that SPIR-V lacks. A store of six lanes leaves the two words after it alone.
; import: 15 19
; input: 0 0 0 0 0 0 0 77 78
; input: 1 1 2 3 4 5 6 7 8
; input: 2 4
; expect: 0 7 18 21 20 15 6 77 78 5 21 2 0x06050403 9 3 2.0 1

target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spir64"

define spir_func <6 x i32> @reversed(<6 x i32> %v) noinline {
  %r = shufflevector <6 x i32> %v, <6 x i32> poison, <6 x i32> <i32 5, i32 4, i32 3, i32 2, i32 1, i32 0>
  ret <6 x i32> %r
}

define spir_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in, i32 %n) {
  %v = load <6 x i32>, ptr addrspace(1) %in, align 32
  %r = call spir_func <6 x i32> @reversed(<6 x i32> %v)
  %scaled = mul <6 x i32> %r, <i32 1, i32 3, i32 5, i32 6, i32 7, i32 9>
  %big = icmp ugt <6 x i32> %v, %r
  %more = select <6 x i1> %big, <6 x i32> <i32 0, i32 0, i32 0, i32 2, i32 1, i32 -3>, <6 x i32> <i32 1, i32 3, i32 1, i32 0, i32 0, i32 0>
  %sum = add <6 x i32> %scaled, %more
  store <6 x i32> %sum, ptr addrspace(1) %out, align 32

  %chosen = extractelement <6 x i32> %v, i32 %n
  %total = call i32 @llvm.vector.reduce.add.v6i32(<6 x i32> %v)
  %longs = bitcast <6 x i32> %v to <3 x i64>
  %first = extractelement <3 x i64> %longs, i32 0
  %one = bitcast i64 %first to <1 x i64>
  %high = lshr <1 x i64> %one, <i64 32>
  %second = trunc <1 x i64> %high to <1 x i32>
  %two = extractelement <1 x i32> %second, i32 0
  %bytes = trunc <6 x i32> %v to <6 x i8>
  %bits = bitcast <6 x i8> %bytes to i48
  %top = lshr i48 %bits, 16
  %packed = trunc i48 %top to i32
  %put = insertelement <6 x i32> %v, i32 9, i32 %n
  %nine = extractelement <6 x i32> %put, i32 4
  %three = extractelement <6 x i32> %put, i32 2
  %five = shufflevector <6 x i32> %v, <6 x i32> poison, <5 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4>
  %floats = sitofp <5 x i32> %five to <5 x float>
  %roots = call <5 x float> @llvm.sqrt.v5f32(<5 x float> %floats)
  %root = extractelement <5 x float> %roots, i32 3
  %root.bits = bitcast float %root to i32
  %mask = bitcast <6 x i1> %big to i6
  %is.upper = icmp eq i6 %mask, -8
  %upper = zext i1 %is.upper to i32

  %o0 = insertelement <8 x i32> poison, i32 %chosen, i32 0
  %o1 = insertelement <8 x i32> %o0, i32 %total, i32 1
  %o2 = insertelement <8 x i32> %o1, i32 %two, i32 2
  %o3 = insertelement <8 x i32> %o2, i32 %packed, i32 3
  %o4 = insertelement <8 x i32> %o3, i32 %nine, i32 4
  %o5 = insertelement <8 x i32> %o4, i32 %three, i32 5
  %o6 = insertelement <8 x i32> %o5, i32 %root.bits, i32 6
  %o7 = insertelement <8 x i32> %o6, i32 %upper, i32 7
  %rest = getelementptr <6 x i32>, ptr addrspace(1) %out, i64 1
  store <8 x i32> %o7, ptr addrspace(1) %rest, align 32
  ret void
}

declare i32 @llvm.vector.reduce.add.v6i32(<6 x i32>)
declare <5 x float> @llvm.sqrt.v5f32(<5 x float>)
