; LLVM's optimiser selects between images, and between the bits of samplers. OpSelect takes neither.
; flags: -O2
; run: device
; input: 1 1.0 2.0 3.0 4.0
; input: 2 5.0 6.0 7.0 8.0
; input: 3 1
; expect: 0 5.0 6.0 7.0 8.0 0.0 0.0 0.0 0.0
target triple = "spir64"

define spir_kernel void @chosen(ptr addrspace(1) %out, ptr addrspace(1) %a, ptr addrspace(1) %b, i32 %one) {
  %is_zero = icmp eq i32 %one, 0
  %image = select i1 %is_zero, ptr addrspace(1) %a, ptr addrspace(1) %b
  %bits = select i1 %is_zero, i32 20, i32 18
  %sampler = call ptr addrspace(2) @__translate_sampler_initializer(i32 %bits)
  %texel = call <4 x float> @_Z11read_imagef14ocl_image2d_ro11ocl_samplerDv2_i(ptr addrspace(1) %image, ptr addrspace(2) %sampler, <2 x i32> <i32 -1, i32 0>)
  store <4 x float> %texel, ptr addrspace(1) %out
  br i1 %is_zero, label %join, label %other
other:
  %border = call ptr addrspace(2) @__translate_sampler_initializer(i32 20)
  br label %join
join:
  %joined = phi ptr addrspace(2) [%sampler, %0], [%border, %other]
  %outside = call <4 x float> @_Z11read_imagef14ocl_image2d_ro11ocl_samplerDv2_i(ptr addrspace(1) %a, ptr addrspace(2) %joined, <2 x i32> <i32 -1, i32 0>)
  %next = getelementptr <4 x float>, ptr addrspace(1) %out, i64 1
  store <4 x float> %outside, ptr addrspace(1) %next
  ret void
}

declare ptr addrspace(2) @__translate_sampler_initializer(i32)
declare <4 x float> @_Z11read_imagef14ocl_image2d_ro11ocl_samplerDv2_i(ptr addrspace(1), ptr addrspace(2), <2 x i32>)
