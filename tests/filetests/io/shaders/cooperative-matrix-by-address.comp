// Behind a buffer address too, the pointer is to words and the stride counts them.
// flags: -O2 --family vulkan-core
// env: vulkan1.3
// run: interpreter
// check: [[words:%\w+]] = OpBitcast %_ptr_PhysicalStorageBuffer_uint
// check: OpCooperativeMatrixLoadKHR {{%\w+}} [[words]] {{%\w+}} %uint_8
// never: OpCapability \w*(8|16)|OpType(Int|Float) (8|16)\b
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_EXT_buffer_reference : require
layout(local_size_x = 8) in;
layout(buffer_reference) buffer Bytes { uint8_t raw[]; };
layout(binding = 0) buffer Data { Bytes bytes; uvec4 result[]; };
void main() {
    coopmat<uint, gl_ScopeSubgroup, 8, 8, gl_MatrixUseAccumulator> tile;
    coopMatLoad(tile, bytes.raw, 64u, 32u, gl_CooperativeMatrixLayoutRowMajor);
    coopMatStore(tile, result, 0u, 2u, gl_CooperativeMatrixLayoutRowMajor);
}
