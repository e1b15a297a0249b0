// OpenCL's functions and saturating conversions keep the limits of the narrow type.
// never: OpExtInst %v2u(char|short)
// flags: --family evergreen
kernel void k(global int2 *out, global const char2 *bytes, global const ushort2 *shorts) {
    size_t id = get_global_id(0);
    char2 a = bytes[id], b = bytes[id + 16];
    ushort2 c = shorts[id], d = shorts[id + 16];
    out += id * 16;
    *out++ = convert_int2(add_sat(a, b)) + 256 * convert_int2(sub_sat(c, d));
    *out++ = convert_int2(mul_hi(a, b)) + 256 * convert_int2(mad_hi(c, d, c));
    *out++ = convert_int2(mad_sat(a, b, a)) + 256 * convert_int2(mad_sat(c, d, d));
    *out++ = convert_int2(rotate(a, b)) + 256 * convert_int2(rotate(c, d));
    *out++ = convert_int2(clz(a)) + 256 * convert_int2(popcount(c));
    *out++ = convert_int2(hadd(a, b)) + 256 * convert_int2(rhadd(c, d));
    *out++ = convert_int2(abs_diff(a, b)) + 256 * convert_int2(abs(a));
    *out++ = convert_int2(upsample(a, as_uchar2(b))) + as_int2(upsample(c, d));
    *out++ = convert_int2(select(a, b, b)) + 256 * convert_int2(bitselect(c, d, ~d));
    *out++ = convert_int2(convert_char2_sat(c)) + 256 * convert_int2(convert_ushort2_sat(a));
    *out++ = convert_int2(convert_char2_sat_rte(convert_float2(a) * 1.5f)) + 256 * convert_int2(convert_uchar2_sat(c));
    *out++ = convert_int2(shuffle(a, as_uchar2(b))) + convert_int2(a < b) + convert_int2(max(a, b));
}
