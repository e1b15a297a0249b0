// glslang marks no function. Those that touch precise arithmetic stay, also through variables, vectors and
// calls. The last fma is beyond an unmarked sum, and is split.
// flags: --unsafe-math
// count: 3 Fma
// keep: \bPow\b
// keep: \bSqrt\b
// keep: \bOpDot\b
// run: interpreter
#version 450
layout(binding = 0) buffer Data { vec4 source; float results[5]; };

float residue(float a, float b, float product) { return fma(a, b, product); }

void main() {
    vec4 v = source;
    precise vec2 products = v.xy * v.zw;
    precise float nested = fma(v.x, v.z, fma(v.y, v.w, products.y));
    precise float scaled = pow(v.x, 2.0) * sqrt(dot(v, v));
    results[0] = nested;
    results[1] = scaled;
    results[2] = residue(v.x, v.z, products.x);
    results[3] = fma(v.x, v.y, v.w + scaled);
}
