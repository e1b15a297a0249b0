// Generic pointers, variables of the program, ordered atomics and work-group functions.
// import: all
// compile: -cl-std=CL3.0
// input: 0 0 0 0 0 0 0 0 0 0 0 0 0
// input: 1 5 -6 7 8
// expect: 0 14 -6 7 6 1 0 3 112 4.0 1 14 8 20
typedef struct { int count; int values[]; } Open;
global int bonus = 100, pair[2] = {10, 20};
global int *global second = pair + 1;

__attribute__((noinline)) int sum(const int *a, const int *b) { return *a + *b; }

__attribute__((reqd_work_group_size(4, 1, 1)))
kernel void newer(global int *out, global int *in) {
    local atomic_int counter;
    size_t id = get_local_linear_id();
    int value = in[id];
    if (id == 0) atomic_init(&counter, 0);
    work_group_barrier(CLK_LOCAL_MEM_FENCE);
    atomic_fetch_add_explicit(&counter, value, memory_order_relaxed, memory_scope_work_group);
    int total = work_group_reduce_add(value), least = work_group_reduce_min(value);
    int third = work_group_broadcast(value, 2), before = work_group_scan_exclusive_add(value);
    int some = work_group_any(value < 0), every = work_group_all(value < 0);
    work_group_barrier(CLK_LOCAL_MEM_FENCE, memory_scope_work_group);
    if (id != 3) return;

    out[0] = total; out[1] = least; out[2] = third; out[3] = before; out[4] = some != 0; out[5] = every;
    global atomic_int *cell = (global atomic_int *)out + 6;
    atomic_store(cell, 2);
    int expected = 1;
    while (!atomic_compare_exchange_strong(cell, &expected, expected + 1)) {}
    int *either = value > 0 ? (int *)&expected : (int *)in;
    out[7] = sum(either, &bonus) + sum(in, in);
    float guess = 0.0f;
    atomic_compare_exchange_strong_explicit((global atomic_float *)out + 8, &guess, 4.0f, memory_order_acq_rel,
                                            memory_order_relaxed);
    out[9] = to_global(&bonus) != NULL;
    out[10] = atomic_load_explicit(&counter, memory_order_acquire);
    out[11] = ((Open *)in)->values[id - 1];
    out[12] = *second;
}
