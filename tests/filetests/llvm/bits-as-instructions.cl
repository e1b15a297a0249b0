// import: 19-O2
// compile: -cl-std=CL2.0
// flags: -O2 --spirv-ext +SPV_KHR_bit_instructions,+SPV_KHR_integer_dot_product
// check: OpBitFieldInsert
// check: OpUDot
// check: OpSUDotAccSat
// run: interpreter
// input: 1 0x80ff7f01 0x12345678 8 12 0 32
// expect: 0 0x12301678 0xffffff7f 0xf7f 0 0x12345678 0x80ff7f01 0x1e6a2c48 26606 8686 0x7fffffff 0xffffffff 8686 0x1e
#define BUILTIN __attribute__((overloadable))
BUILTIN uint bitfield_insert(uint, uint, uint, uint);
BUILTIN int bitfield_extract_signed(uint, uint, uint);
BUILTIN uint bitfield_extract_unsigned(uint, uint, uint);
BUILTIN uint bit_reverse(uint);
BUILTIN uchar bit_reverse(uchar);
BUILTIN uint dot_4x8packed_uu_uint(uint, uint);
BUILTIN int dot_4x8packed_us_int(uint, uint);
BUILTIN int dot_acc_sat_4x8packed_su_int(uint, uint, int);
BUILTIN uint dot_acc_sat(uchar4, uchar4, uint);
BUILTIN int dot(char4, uchar4);

kernel void k(global uint *out, global const uint *in) {
    uint a = in[0], b = in[1], offset = in[2], count = in[3], none = in[4], all = in[5];
    out[0] = bitfield_insert(b, a, count, offset);
    out[1] = bitfield_extract_signed(a, offset, count);
    out[2] = bitfield_extract_unsigned(a, offset, count);
    out[3] = bitfield_extract_signed(a, offset, none);
    out[4] = bitfield_insert(b, a, all, none);
    out[5] = bitfield_insert(b, a, none, all);
    out[6] = bit_reverse(b);
    out[7] = dot_4x8packed_uu_uint(a, b);
    out[8] = dot_4x8packed_us_int(b, a);
    out[9] = dot_acc_sat_4x8packed_su_int(a, b, INT_MAX - 5);
    out[10] = dot_acc_sat(as_uchar4(a), as_uchar4(b), UINT_MAX - 5);
    out[11] = dot(as_char4(a), as_uchar4(b));
    out[12] = bit_reverse((uchar)b);
}
