// R700 has no byte store, but these make whole words of an aligned buffer.
// compile: -O1
// never: OpAtomic|OpLoad %(v4)?uchar
// flags: -O2 --family r700
kernel void k(global uchar *restrict bytes, global const uchar *restrict source, global uchar4 *vectors) {
    size_t id = get_global_id(0);
    bytes[4 * id] = source[id];
    bytes[4 * id + 1] = source[id + 1] + 1;
    bytes[4 * id + 2] = 7;
    bytes[4 * id + 3] = id;
    vectors[id] = vectors[id].wzyx + (uchar4)(200);
}
