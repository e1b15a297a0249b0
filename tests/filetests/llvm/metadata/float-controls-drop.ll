; A target that takes neither their extension nor their version drops float controls.
; flags: -O0 --target-env opencl2.2
; run: no
; keep: Version: 1.0
; never: OpExecutionMode
target triple = "spir64"

define spir_kernel void @k() "VCFloatControl"="0x30" {
  ret void
}
