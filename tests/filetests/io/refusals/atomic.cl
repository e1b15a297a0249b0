// R700 has none.
// error: `atomics`
// flags: --family r700
kernel void k(global int *out) { atomic_inc(out); }
