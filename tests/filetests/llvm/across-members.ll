; Wide accesses, copies and negative indices cross from one member into the next, and `byval` still copies.
; input: 1 3
; expect: 0 7 7 5 1 9 9 1

target triple = "spir64"

%s = type { [2 x i32], [2 x i32] }
define internal spir_func void @clobber(ptr byval(%s) %p) {
  store i32 99, ptr %p
  ret void
}
define spir_kernel void @k(ptr addrspace(1) %out, i32 %n) !reqd_work_group_size !{i32 1, i32 1, i32 1} {
  %a = alloca %s
  %b = alloca %s
  %c = alloca %s
  %d = alloca %s
  store %s zeroinitializer, ptr %a
  store %s zeroinitializer, ptr %b
  store %s zeroinitializer, ptr %c
  store %s zeroinitializer, ptr %d
  %a1 = getelementptr inbounds %s, ptr %a, i64 0, i32 0, i64 1
  store <2 x i32> <i32 7, i32 7>, ptr %a1, align 4
  %a2 = getelementptr inbounds %s, ptr %a, i64 0, i32 1, i64 0
  %v0 = load i32, ptr %a2
  store i32 %v0, ptr addrspace(1) %out
  %b0 = getelementptr inbounds %s, ptr %b, i64 0, i32 0
  call void @llvm.memcpy.p0.p0.i64(ptr %b0, ptr %a, i64 12, i1 false)
  %b2 = getelementptr inbounds %s, ptr %b, i64 0, i32 1, i64 0
  %v1 = load i32, ptr %b2
  %o1 = getelementptr i32, ptr addrspace(1) %out, i64 1
  store i32 %v1, ptr addrspace(1) %o1
  %c1 = getelementptr inbounds %s, ptr %c, i64 0, i32 1
  %neg = sub i32 2, %n
  %back = getelementptr inbounds [2 x i32], ptr %c1, i64 0, i32 %neg
  store i32 5, ptr %back
  %c01 = getelementptr inbounds %s, ptr %c, i64 0, i32 0, i64 1
  %v2 = load i32, ptr %c01
  %o2 = getelementptr i32, ptr addrspace(1) %out, i64 2
  store i32 %v2, ptr addrspace(1) %o2
  store i32 1, ptr %c
  call spir_func void @clobber(ptr byval(%s) %c)
  %v3 = load i32, ptr %c
  %o3 = getelementptr i32, ptr addrspace(1) %out, i64 3
  store i32 %v3, ptr addrspace(1) %o3
  %past = getelementptr inbounds %s, ptr %d, i64 0, i32 0, i64 2
  store i32 9, ptr %past
  %d2 = getelementptr inbounds %s, ptr %d, i64 0, i32 1, i64 0
  %v4 = load i32, ptr %d2
  %o4 = getelementptr i32, ptr addrspace(1) %out, i64 4
  store i32 %v4, ptr addrspace(1) %o4
  %g = getelementptr inbounds %s, ptr addrspace(2) @t, i64 0, i32 0, i64 3
  %v5 = load i32, ptr addrspace(2) %g
  %o5 = getelementptr i32, ptr addrspace(1) %out, i64 5
  store i32 %v5, ptr addrspace(1) %o5
  %h = getelementptr inbounds %s, ptr @u, i64 0, i32 1, i32 %neg
  %v6 = load i32, ptr %h
  %o6 = getelementptr i32, ptr addrspace(1) %out, i64 6
  store i32 %v6, ptr addrspace(1) %o6
  ret void
}
@t = internal addrspace(2) constant %s { [2 x i32] [i32 0, i32 0], [2 x i32] [i32 0, i32 9] }
@u = internal constant %s { [2 x i32] [i32 0, i32 1], [2 x i32] [i32 0, i32 9] }
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
