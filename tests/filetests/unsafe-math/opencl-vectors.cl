// A kernel's vectors are rewritten without OpCompositeConstruct, in the copy that llvm-spirv exports too.
// flags: -O2 --unsafe-math
// never: OpCompositeConstruct|OpFDiv
// check: [[both:%\w+]] = OpFMul %float
// check: OpCompositeInsert %v4float [[both]]
kernel void scale(global float4 *v, global float *s) {
    size_t i = get_global_id(0);
    float4 x = v[i];
    v[i] = x / 4.0f;
    v[i + 16] = x * s[i] * s[i + 16];
}
