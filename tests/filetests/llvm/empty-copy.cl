// A copy's size may not be a constant zero, which inlining makes of this one.
// import: 15-O0 19-O0
// flags: -O2 --option opt-levels/inline:force=true
// count: 0 OpCopyMemorySized
// input: 0 5 6
// expect: 0 5 6 1
static void copy(global int *to, global int *from, size_t bytes) { __builtin_memcpy(to, from, bytes); }

kernel void run(global int *data) {
    copy(data, data + 1, 0);
    data[2] = 1;
}
