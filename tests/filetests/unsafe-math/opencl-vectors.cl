// A kernel's vectors are rewritten without OpCompositeConstruct, and `pow` keeps its negative bases.
// flags: -O2 --unsafe-math --option unsafe-math/peephole:enable=pow-to-exp-log
// never: OpCompositeConstruct|OpFDiv|log2| mad | fma
// keep: \bpow\b
kernel void blend(global float4 *v, global float *s) {
    size_t i = get_global_id(0);
    float4 x = v[i];
    v[i] = pown(x, 3) / 4.0f + 1024.0f;
    v[i + 16] = x * s[i] * s[i + 16] + 1024.0f;
    v[i + 32] = fma(x, 2.0f, 512.0f) * 3.0f;
    s[i] = pow(s[i], 7.0f);
}
