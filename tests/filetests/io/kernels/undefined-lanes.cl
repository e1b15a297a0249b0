// A byte that was never written must not spill into those that were.
// flags: -O2 --family evergreen
// input: 0 0x105
// expect: 0 5
kernel void k(global uint *data) {
    size_t id = get_global_id(0);
    uchar4 bytes;
    bytes.y = data[id];
    data[id] = as_uint(bytes) >> 8 & 255;
}
