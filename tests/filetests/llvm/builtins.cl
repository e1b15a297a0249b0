// Each family of builtins gives what Khronos' translation gives, with and without signs.
// import: 15-O0 19-O2
#define PUT(value) *out++ = (value)
#define PUT_FLOAT(value) PUT(as_int(value))
#define PUT4(value) vstore4(as_int4(value), 0, out), out += 4

kernel void builtins(global int *results, global int4 *ints, global float4 *floats, global half *halves) {
    size_t id = get_global_id(0);
    global int *out = results + 120 * id;
    int4 i = ints[id], j = ints[id + 16];
    uint4 u = as_uint4(i), v = as_uint4(j);
    float4 x = floats[id], y = floats[id + 16];

    PUT4(max(i, j.x)); PUT4(min(u, v)); PUT4(clamp(u, 3u, 900u)); PUT4(abs(i)); PUT4(abs_diff(u, v));
    PUT(add_sat(i.x, j.x)); PUT(sub_sat(u.x, v.x)); PUT(mul_hi(i.y, j.y)); PUT(mad_hi(u.x, v.y, u.z));
    PUT(rhadd(i.z, j.z)); PUT(rotate(i.w, j.w)); PUT(clz(i.x)); PUT(popcount(j.x));
    PUT(upsample((short)i.x, (ushort)j.x)); PUT(mul24(i.x & 255, j.x & 255));

    PUT4(fmax(x, y.x)); PUT4(clamp(x, -1.0f, 2.0f)); PUT4(mix(x, y, 0.25f)); PUT4(step(0.5f, x));
    PUT4(ldexp(x, j.x & 3)); PUT4(cross(x, y));
    float whole; int power;
    PUT_FLOAT(fract(x.x, &whole)); PUT_FLOAT(whole); PUT_FLOAT(frexp(x.y, &power)); PUT(power);
    PUT_FLOAT(dot(x, y)); PUT_FLOAT(dot(x.x, y.x)); PUT_FLOAT(length(x.xyz)); PUT_FLOAT(pown(x.z, 3));
    PUT(ilogb(x.w)); PUT(isnan(nan(u.x))); PUT_FLOAT((float)sqrt(fabs((double)x.x)));

    PUT4(isless(x, y)); PUT4(signbit(x)); PUT(isgreaterequal(x.x, y.x)); PUT(any(i)); PUT(all(j.xy));
    PUT4(select(x, y, i)); PUT(bitselect(i.x, j.x, i.y)); PUT4(shuffle2(i, j, u));

    PUT(as_int(convert_char4_sat(i))); PUT(as_int(convert_uchar4_sat(i))); PUT(convert_int_sat(u.x));
    PUT(convert_ushort_sat(u.y)); PUT(convert_int((char)i.x)); PUT(convert_int((uchar)i.x));
    PUT4(convert_int4_rtp(x)); PUT4(convert_uint4_sat_rte(x)); PUT4(convert_float4(u));
    PUT_FLOAT(convert_float_rtz(i.x));

    PUT4(vload_half4(id, halves)); PUT_FLOAT(vload_half(id, halves)); PUT(vload3(id, (global int *)ints).z);
    vstore_half2_rtz(x.xy / 3.0f, 0, (global half *)out++);
    prefetch(floats, 4);
}
