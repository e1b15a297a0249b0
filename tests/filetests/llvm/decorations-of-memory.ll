; On variables and parameters they join LLVM's own attributes without repeating them. A stated fast-math mode
; takes the place of the flags, and NoContraction (42) holds for the kernel.
; flags: -O0
; run: interpreter
; keep: OpDecorate %flag Volatile
; keep: OpDecorate %flag LinkageAttributes "outside" Export
; count: 2 LinkageAttributes
; count: 3 Volatile
; count: 2 FuncParamAttr NoAlias
; count: 1 Alignment
; keep: Alignment 64
; keep: FPFastMathMode NSZ\n
; keep: ContractionOff

target triple = "spir64"

@flag = addrspace(1) global float 0.0, !spirv.Decorations !{!{i32 21}, !{i32 41, !"outside", i32 0}}

define spir_kernel void @k(ptr addrspace(1) noalias %out, float %x) !spirv.ParameterDecorations !0 {
  %own = alloca float, align 64, !spirv.Decorations !{!{i32 44, i32 16}}
  %square = fmul fast float %x, %x, !spirv.Decorations !{!{i32 40, i32 4}}
  %sum = fadd contract float %square, %x, !spirv.Decorations !{!{i32 42}}
  store float %sum, ptr addrspace(1) %out
  ret void
}

!0 = !{!{!{i32 21}, !{i32 38, i32 4}}, !{}}
