; flags: -O0 --option metadata/apply:contraction=off
; run: no
; keep: ContractionOff
target triple = "spir64"

define spir_kernel void @k() {
  ret void
}
