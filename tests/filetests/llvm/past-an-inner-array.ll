; In LLVM an index may leave its array for the rest of the variable, in any memory and however the address is
; put together. The index is 3 at run time, or becomes 3 by inlining.
; input: 1 3
; expect: 0 11 12 13 14 15 4 4 18 19

target triple = "spir64"

%pair = type { [2 x i32], [2 x i32] }
@table = internal addrspace(2) constant [2 x [2 x i32]] [[2 x i32] [i32 1, i32 2], [2 x i32] [i32 3, i32 4]]
@shared = internal addrspace(3) global %pair undef

define internal spir_func void @put(ptr %row, i64 %index, i32 %value) {
  %place = getelementptr inbounds [2 x i32], ptr %row, i64 0, i64 %index
  store i32 %value, ptr %place
  ret void
}

define internal spir_func i32 @look_up(i64 %index) {
  %place = getelementptr inbounds [2 x [2 x i32]], ptr addrspace(2) @table, i64 0, i64 0, i64 %index
  %value = load i32, ptr addrspace(2) %place
  ret i32 %value
}

define internal spir_func void @keep(ptr addrspace(1) %out, i64 %slot, ptr %rows) {
  %last = getelementptr inbounds [2 x [2 x i32]], ptr %rows, i64 0, i64 1, i64 1
  %value = load i32, ptr %last
  %place = getelementptr i32, ptr addrspace(1) %out, i64 %slot
  store i32 %value, ptr addrspace(1) %place
  ret void
}

define spir_kernel void @k(ptr addrspace(1) %out, i32 %n) !reqd_work_group_size !{i32 1, i32 1, i32 1} {
  %a = alloca [2 x [2 x i32]]
  %b = alloca [2 x [2 x i32]]
  %c = alloca [2 x [2 x i32]]
  %d = alloca [2 x [2 x i32]]
  %e = alloca [2 x [2 x i32]]
  %i = sext i32 %n to i64
  store [2 x [2 x i32]] zeroinitializer, ptr %a
  store [2 x [2 x i32]] zeroinitializer, ptr %b
  store [2 x [2 x i32]] zeroinitializer, ptr %c
  store [2 x [2 x i32]] zeroinitializer, ptr %d
  store [2 x [2 x i32]] zeroinitializer, ptr %e

  %row = getelementptr inbounds [2 x [2 x i32]], ptr %a, i64 0, i64 0
  %in_two_steps = getelementptr inbounds [2 x i32], ptr %row, i64 0, i64 %i
  store i32 11, ptr %in_two_steps
  call spir_func void @keep(ptr addrspace(1) %out, i64 0, ptr %a)
  %as_first_row = getelementptr inbounds [2 x i32], ptr %b, i64 0, i64 %i
  store i32 12, ptr %as_first_row
  call spir_func void @keep(ptr addrspace(1) %out, i64 1, ptr %b)
  %at_once = getelementptr inbounds [2 x [2 x i32]], ptr %c, i64 0, i64 0, i64 %i
  store i32 13, ptr %at_once
  call spir_func void @keep(ptr addrspace(1) %out, i64 2, ptr %c)
  call spir_func void @put(ptr %d, i64 %i, i32 14)
  call spir_func void @keep(ptr addrspace(1) %out, i64 3, ptr %d)
  call spir_func void @put(ptr %e, i64 3, i32 15)
  call spir_func void @keep(ptr addrspace(1) %out, i64 4, ptr %e)

  %out5 = getelementptr i32, ptr addrspace(1) %out, i64 5
  %out6 = getelementptr i32, ptr addrspace(1) %out, i64 6
  %out7 = getelementptr i32, ptr addrspace(1) %out, i64 7
  %out8 = getelementptr i32, ptr addrspace(1) %out, i64 8
  %late = call spir_func i32 @look_up(i64 %i)
  store i32 %late, ptr addrspace(1) %out5
  %early = call spir_func i32 @look_up(i64 3)
  store i32 %early, ptr addrspace(1) %out6

  %shared_last = getelementptr inbounds %pair, ptr addrspace(3) @shared, i64 0, i32 1, i64 1
  store i32 0, ptr addrspace(3) %shared_last
  %shared_past = getelementptr inbounds %pair, ptr addrspace(3) @shared, i64 0, i32 0, i64 %i
  store i32 18, ptr addrspace(3) %shared_past
  %shared_value = load i32, ptr addrspace(3) %shared_last
  store i32 %shared_value, ptr addrspace(1) %out7

  %global_last = getelementptr inbounds %pair, ptr addrspace(1) %out, i64 4, i32 1, i64 1
  store i32 0, ptr addrspace(1) %global_last
  %global_past = getelementptr inbounds %pair, ptr addrspace(1) %out, i64 4, i32 0, i64 %i
  store i32 19, ptr addrspace(1) %global_past
  %global_value = load i32, ptr addrspace(1) %global_last
  store i32 %global_value, ptr addrspace(1) %out8
  ret void
}
