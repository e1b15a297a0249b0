; Float-control words 0x0 (all defaults) and 0x491 (alternate mode, round up, keep f32 and f16 denormals).
; flags: -O0 --spirv-ext +SPV_INTEL_vector_compute,+SPV_INTEL_float_controls2,+SPV_KHR_float_controls
; run: interpreter
; keep: OpExtension "SPV_INTEL_vector_compute"\n
; keep: OpExtension "SPV_INTEL_float_controls2"\n
; keep: OpCapability VectorComputeINTEL\n
; keep: OpCapability RoundToInfinityINTEL\n
; keep: OpCapability FloatingPointModeINTEL\n
; keep: OpCapability RoundingModeRTE\n
; keep: OpCapability DenormPreserve\n
; keep: OpCapability DenormFlushToZero\n
; keep: OpExecutionMode %zero SharedLocalMemorySizeINTEL 2048\n
; keep: OpExecutionMode %zero NamedBarrierCountINTEL 3\n
; keep: OpExecutionMode %zero RoundingModeRTE 64\n
; keep: OpExecutionMode %zero FloatingPointModeIEEEINTEL 64\n
; keep: OpExecutionMode %zero DenormFlushToZero 64\n
; keep: OpExecutionMode %zero RoundingModeRTE 32\n
; keep: OpExecutionMode %zero FloatingPointModeIEEEINTEL 32\n
; keep: OpExecutionMode %zero DenormFlushToZero 32\n
; keep: OpExecutionMode %zero RoundingModeRTE 16\n
; keep: OpExecutionMode %zero FloatingPointModeIEEEINTEL 16\n
; keep: OpExecutionMode %zero DenormFlushToZero 16\n
; keep: OpExecutionMode %up RoundingModeRTPINTEL 64\n
; keep: OpExecutionMode %up FloatingPointModeALTINTEL 64\n
; keep: OpExecutionMode %up DenormFlushToZero 64\n
; keep: OpExecutionMode %up RoundingModeRTPINTEL 32\n
; keep: OpExecutionMode %up FloatingPointModeALTINTEL 32\n
; keep: OpExecutionMode %up DenormPreserve 32\n
; keep: OpExecutionMode %up RoundingModeRTPINTEL 16\n
; keep: OpExecutionMode %up FloatingPointModeALTINTEL 16\n
; keep: OpExecutionMode %up DenormPreserve 16\n

target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spir64-unknown-unknown"

define spir_kernel void @zero(i32 addrspace(1)* %out) #0 {
  store i32 1, i32 addrspace(1)* %out, align 4
  ret void
}

define spir_kernel void @up(i32 addrspace(1)* %out) #1 {
  store i32 2, i32 addrspace(1)* %out, align 4
  ret void
}

attributes #0 = { "VCFunction" "VCFloatControl"="0" "VCSLMSize"="2048" "VCNamedBarrierCount"="3" }
attributes #1 = { "VCFunction" "VCFloatControl"="1169" }
