// The host may choose an odd number of columns.
// flags: -O2 --family vulkan-core --option io-expansion/lower:arithmetic-float16=native
// env: vulkan1.3
// error: begin at whole words
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
layout(local_size_x = 8) in;
layout(constant_id = 0) const uint columns = 8u;
layout(binding = 0) buffer Data { uint stride; float16_t halves[]; };
void main() {
    coopmat<float16_t, gl_ScopeSubgroup, 8, columns, gl_MatrixUseA> tile;
    coopMatLoad(tile, halves, 0u, stride, gl_CooperativeMatrixLayoutRowMajor);
    coopMatStore(tile, halves, 512u, stride, gl_CooperativeMatrixLayoutRowMajor);
}
