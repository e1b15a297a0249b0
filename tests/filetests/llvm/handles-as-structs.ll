; With typed pointers, structs of SPIR-V's names stand for images and samplers.
; import: 15
; flags: -O0
; run: no
; keep: OpTypeImage %void 2D 0 1 0 0 Unknown WriteOnly
; keep: OpTypeSampler

target triple = "spir64"

%spirv.Image._void_1_0_1_0_0_0_1 = type opaque
%spirv.Sampler = type opaque

define spir_kernel void @k(%spirv.Image._void_1_0_1_0_0_0_1 addrspace(1)* %image, %spirv.Sampler addrspace(2)* %sampler) {
  ret void
}
