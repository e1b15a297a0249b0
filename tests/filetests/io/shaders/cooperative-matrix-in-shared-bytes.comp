// Shared bytes that a matrix is loaded from are packed, never widened. Strides count words afterwards.
// flags: -O2 --family vulkan-core --option io-expansion/lower:local-narrow-load=widen,local-narrow-store=widen
// env: vulkan1.3
// check: OpCooperativeMatrixLoadKHR {{.*}} %uint_12
// check: OpCooperativeMatrixStoreKHR {{.*}} %uint_16
// never: OpCapability \w*(8|16)|OpType(Int|Float) (8|16)\b
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
layout(local_size_x = 8) in;
layout(binding = 0) buffer Data { uint8_t tag; uvec4 result[]; };
layout(binding = 1) readonly buffer In { uint source[]; };
shared uint16_t staged[256];
void main() {
    for (uint i = gl_LocalInvocationIndex; i < 256u; i += 8u) staged[i] = uint16_t(source[i] + i);
    barrier();
    coopmat<uint, gl_ScopeSubgroup, 8, 8, gl_MatrixUseAccumulator> tile;
    coopMatLoad(tile, staged, 8u, 24u, gl_CooperativeMatrixLayoutColumnMajor);
    coopMatStore(tile, result, 1u, 4u, gl_CooperativeMatrixLayoutRowMajor);
}
