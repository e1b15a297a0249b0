// Its pointer is to the whole array of words, so the member's offset joins its own.
// flags: -O2 --family vulkan-core
// env: vulkan1.3
// run: interpreter
// check: OpCooperativeVectorLoadNV {{%\w+ %\w+}} %uint_80
// check: OpCooperativeVectorStoreNV {{%\w+}} %uint_16
// never: OpCapability \w*(8|16)|OpType(Int|Float) (8|16)\b
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_NV_cooperative_vector : require
layout(binding = 0) buffer Data { uvec4 head[4]; uint8_t raw[]; };
shared uint16_t staged[64];
void main() {
    coopvecNV<float, 4> vector;
    coopVecLoadNV(vector, raw, 16u);
    coopVecStoreNV(vector, staged, 16u);
    head[0].x = staged[9];
}
