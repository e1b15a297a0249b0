// Its elements cannot be reached.
// error: cooperative matrices
// error: arithmetic.float16
// env: vulkan1.3
// flags: -O2 --family vulkan-core
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
layout(local_size_x = 16) in;
layout(binding = 0) buffer Data { float16_t halves[]; };
void main() {
    coopmat<float16_t, gl_ScopeSubgroup, 16, 16, gl_MatrixUseA> matrix;
    coopMatLoad(matrix, halves, 0, 16, gl_CooperativeMatrixLayoutRowMajor);
    coopMatStore(matrix, halves, 256, 16, gl_CooperativeMatrixLayoutRowMajor);
}
