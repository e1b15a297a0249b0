// A kernel has no merge blocks to keep.
// flags: --ssa-rewrite --loop-peeling
// count: 1 OpULessThan

kernel void run(global uint *data) {
    uint sum = 1;
    for (int i = 0; i < 9; i++) { if (i < 2) sum *= 3; else sum += data[32 + i]; }
    data[get_global_id(0)] = sum;
}
