// `expected` is written only on failure. In the first exchange it is the very place that is exchanged.
// import: all
// compile: -cl-std=CL2.0
// input: 0 9 5 7 0 0
// expect: 0 10 5 5 1 0
kernel void k(global int *data) {
    if (get_global_id(0) != 0) return;
    data[3] = atomic_compare_exchange_strong((volatile global atomic_int *)&data[0], &data[0], data[0] + 1);
    data[4] = atomic_compare_exchange_strong((volatile global atomic_int *)&data[1], &data[2], 1);
}
