; Without their extension, float controls raise the version.
; flags: -O0
; env: spv1.4
; run: no
; keep: Version: 1.4
; keep: RoundingModeRTZ 32
; never: OpExtension|INTEL
target triple = "spir64"

define spir_kernel void @k() "VCFloatControl"="0x30" {
  ret void
}
