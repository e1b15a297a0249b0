// The device computes with halves, but its buffers hold only words. The stride is not known before it runs.
// flags: -O2 --family vulkan-core --option io-expansion/lower:arithmetic-float16=native
// env: vulkan1.3
// check: OpShiftRightLogical
// check: OpCooperativeMatrixLoadKHR
// never: 16BitAccess
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
layout(local_size_x = 8) in;
layout(binding = 0) buffer Data { uvec4 head; float16_t halves[]; };
void main() {
    coopmat<float16_t, gl_ScopeSubgroup, 8, 8, gl_MatrixUseA> tile;
    coopMatLoad(tile, halves, 8u, 8u + (head.x & 8u), gl_CooperativeMatrixLayoutRowMajor);
    coopMatStore(tile, halves, 512u, 8u, gl_CooperativeMatrixLayoutColumnMajor);
}
