// An order applies only to the kinds of memory that the semantics name: 0x100 local, 0x200 global.
// import: 19-O2
// compile: -cl-std=CL2.0
// flags: -O0
// run: interpreter
// check: OpAtomicStore {{.*}} %uint_516
// check: OpAtomicLoad {{.*}} %uint_258
// check: OpAtomicCompareExchange {{.*}} %uint_520 %uint_514
// check: OpAtomicIAdd {{.*}} %uint_0 %uint_1
// check: OpAtomicExchange {{.*}} %uint_784
kernel void k(global atomic_int *far, local atomic_int *near, global int *out) {
    atomic_store_explicit(far, 1, memory_order_release, memory_scope_device);
    int seen = atomic_load_explicit(near, memory_order_acquire, memory_scope_work_group);
    atomic_compare_exchange_strong_explicit(far, &seen, 2, memory_order_acq_rel, memory_order_acquire);
    atomic_fetch_add_explicit(far, 1, memory_order_relaxed);
    *out = atomic_exchange(seen ? (atomic_int *)far : (atomic_int *)near, 3);
}
