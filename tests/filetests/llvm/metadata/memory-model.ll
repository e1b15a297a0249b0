; The addressing model follows the triple. Unknown nodes, and those that hold themselves, are dropped.
; flags: -O0 --spirv-ext +SPV_KHR_linkonce_odr
; run: no
; keep: OpMemoryModel Physical32 OpenCL
; keep: OpExtension "SPV_KHR_linkonce_odr"
; never: OpModuleProcessed|UserSemantic|llvm
target triple = "spirv32-unknown-unknown"

@llvm.global_ctors = appending global [0 x { i32, ptr, ptr }] zeroinitializer

define spir_kernel void @k() !acme.loop !2 {
  ret void
}

!spirv.MemoryModel = !{!0}
!spirv.Extension = !{!1}
!acme.list = !{!2}
!0 = !{i32 2, i32 2}
!1 = !{!"SPV_KHR_linkonce_odr"}
!2 = distinct !{!2, !2, !2, !2, null}
