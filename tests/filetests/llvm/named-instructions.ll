; Calls that name their instruction, as SYCL's front end writes them.
; import: 15 19
; flags: -O0
; check: SpecId 7
; check: OpAtomicIAdd
; input: 0 0 0 0 0 0 0 0 0 0 0 40
; input: 1 2.75
; input: 2 -1
; run: interpreter
; expect: 0 0.75 2.0 1 0xfffffffe 255 2 70 1 40 1 42

target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spir64"

%pair = type { i32, i32 }

define spir_kernel void @k(ptr addrspace(1) %out, float %x, i32 %n) !reqd_work_group_size !{i32 1, i32 1, i32 1} {
  %whole = alloca float
  %product = alloca %pair
  %fraction = call spir_func float @_Z17__spirv_ocl_fractfPf(float %x, ptr %whole)
  %floor = load float, ptr %whole
  call spir_func void @_Z20__spirv_UMulExtendedjj(ptr sret(%pair) %product, i32 %n, i32 %n)
  %low = load i32, ptr %product
  %second = getelementptr %pair, ptr %product, i32 0, i32 1
  %high = load i32, ptr %second
  %byte = call spir_func i8 @_Z27__spirv_UConvert_Ruchar_satj(i32 %n)
  %most = zext i8 %byte to i32
  %down = call spir_func i32 @_Z28__spirv_ConvertFToS_Rint_rtnf(float %x)
  %default = call spir_func i32 @_Z20__spirv_SpecConstantii(i32 7, i32 70)
  %size = call spir_func i64 @_Z28__spirv_BuiltInWorkgroupSizei(i32 1)
  %items = trunc i64 %size to i32
  %counter = getelementptr i32, ptr addrspace(1) %out, i64 10
  %old = call spir_func i32 @_Z18__spirv_AtomicIAddPU3AS1iN5__spv5Scope4FlagENS1_19MemorySemanticsMask4FlagEi(ptr addrspace(1) %counter, i32 1, i32 0, i32 2)
  call spir_func void @_Z22__spirv_ControlBarrieriii(i32 2, i32 2, i32 272)
  %finite = call spir_func i32 @_Z16__spirv_IsFinitef(float %x)
  %out.0 = getelementptr i32, ptr addrspace(1) %out, i64 0
  store float %fraction, ptr addrspace(1) %out.0
  %out.1 = getelementptr i32, ptr addrspace(1) %out, i64 1
  store float %floor, ptr addrspace(1) %out.1
  %out.2 = getelementptr i32, ptr addrspace(1) %out, i64 2
  store i32 %low, ptr addrspace(1) %out.2
  %out.3 = getelementptr i32, ptr addrspace(1) %out, i64 3
  store i32 %high, ptr addrspace(1) %out.3
  %out.4 = getelementptr i32, ptr addrspace(1) %out, i64 4
  store i32 %most, ptr addrspace(1) %out.4
  %out.5 = getelementptr i32, ptr addrspace(1) %out, i64 5
  store i32 %down, ptr addrspace(1) %out.5
  %out.6 = getelementptr i32, ptr addrspace(1) %out, i64 6
  store i32 %default, ptr addrspace(1) %out.6
  %out.7 = getelementptr i32, ptr addrspace(1) %out, i64 7
  store i32 %items, ptr addrspace(1) %out.7
  %out.8 = getelementptr i32, ptr addrspace(1) %out, i64 8
  store i32 %old, ptr addrspace(1) %out.8
  %out.9 = getelementptr i32, ptr addrspace(1) %out, i64 9
  store i32 %finite, ptr addrspace(1) %out.9
  ret void
}

declare spir_func float @_Z17__spirv_ocl_fractfPf(float, ptr)
declare spir_func void @_Z20__spirv_UMulExtendedjj(ptr sret(%pair), i32, i32)
declare spir_func i8 @_Z27__spirv_UConvert_Ruchar_satj(i32)
declare spir_func i32 @_Z28__spirv_ConvertFToS_Rint_rtnf(float)
declare spir_func i32 @_Z20__spirv_SpecConstantii(i32, i32)
declare spir_func i64 @_Z28__spirv_BuiltInWorkgroupSizei(i32)
declare spir_func i32 @_Z18__spirv_AtomicIAddPU3AS1iN5__spv5Scope4FlagENS1_19MemorySemanticsMask4FlagEi(ptr addrspace(1), i32, i32, i32)
declare spir_func void @_Z22__spirv_ControlBarrieriii(i32, i32, i32)
declare spir_func i32 @_Z16__spirv_IsFinitef(float)
