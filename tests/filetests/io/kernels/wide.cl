// No access is wider than 16 bytes, and a buffer that is only read says so.
// count: 2 NoWrite
// never: CrossWorkgroup_v16float %\w+\n[^\n]*OpLoad %v16float|vloadn
// keep: OpLoad %v4uint %\w+ Aligned 16
// flags: --family evergreen
kernel void k(global float16 *wide, global long4 *longs, global const float *floats) {
    size_t id = get_global_id(0);
    wide[id] = wide[id].sfedcba9876543210 + vload16(id, floats + 1);
    longs[id] = longs[id].wzyx;
}
