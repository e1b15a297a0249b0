; A target that takes neither their extension nor their version drops those that change no result.
; flags: -O0 --target-env opencl2.2
; run: no
; keep: Version: 1.0
; never: OpExecutionMode
target triple = "spir64"

define spir_kernel void @k() "VCFloatControl"="0" {
  ret void
}
