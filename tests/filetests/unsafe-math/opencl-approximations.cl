// Approximations match, and stay in their family. A full-precision function never joins one.
// flags: -O2 --unsafe-math
// run: interpreter
// check: native_sqrt
// check: half_rsqrt
// check: {{ sqrt }}
// never: powr|recip|divide
kernel void roots(global float *v) {
    v[0] = native_powr(v[0], 0.5f);
    v[1] = half_recip(half_sqrt(v[1]));
    v[2] = native_divide(1.0f, rsqrt(v[2]));
}
