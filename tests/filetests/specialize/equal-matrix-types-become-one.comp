// Once both sizes are 16 the two types are one, and SPIR-V forbids declaring it twice.
// flags: --freeze-spec-const --eliminate-dead-const
// count: 1 OpTypeCooperativeMatrixKHR
// count: 2 OpTypeFunction
// run: interpreter
#version 450
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
#pragma use_vulkan_memory_model
layout(local_size_x = 32) in;
layout(constant_id = 0) const uint rows = 16u;
layout(constant_id = 1) const uint columns = 16u;
layout(binding = 0) buffer Data { float values[]; };
#define Matrix(size) coopmat<float, gl_ScopeSubgroup, size, size, gl_MatrixUseAccumulator>
Matrix(rows) first() { return Matrix(rows)(1.0); }
Matrix(columns) second() { return Matrix(columns)(values[0]); }
void main() {
    coopMatStore(first(), values, 0, 16, gl_CooperativeMatrixLayoutRowMajor);
    coopMatStore(second(), values, 256, 16, gl_CooperativeMatrixLayoutRowMajor);
}
