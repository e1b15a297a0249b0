// An array needs an address, so it counts.
// error: private.max_bytes
// flags: --family evergreen
kernel void k(global int *out) { int large[20000]; large[out[0]] = 1; out[1] = large[out[2]]; }
