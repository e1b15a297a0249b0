// Work-item queries, local memory, barriers, copies with events, and the atomics of OpenCL C 1.x.
// import: all
// flags: -O2 --target-env opencl1.2
// env: spv1.0
// never: Generic
// groups: 2
// input: 0 0 0 0 0 0 -1 7 0 0 0 0
// input: 1 1 2 3 4 5 6 7 8
// input: 2 3
// expect: 0 36 8 20 -8 8 1 99 1 1 0 24
// expect: 1 4 3 2 1 8 7 6 5
__attribute__((reqd_work_group_size(4, 1, 1)))
kernel void groups(global int *totals, global int *data, uint three) {
    local int loaded[4], reversed[4], sum;
    size_t id = get_local_id(0), start = get_group_id(0) * get_local_size(0);
    event_t events[2];
    events[0] = async_work_group_copy(loaded, data + start, 2, 0);
    events[1] = async_work_group_strided_copy(loaded + 2, data + start + 2, 2, 1, 0);
    if (id == 0) sum = 0;
    wait_group_events(2, events);
    barrier(CLK_LOCAL_MEM_FENCE);
    int value = loaded[id];
    reversed[3 - id] = value;
    atomic_add(&sum, value);
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    event_t done = async_work_group_copy(data + start, reversed, 4, 0);
    wait_group_events(1, &done);

    if (id == 0) atomic_add(totals, sum);
    atomic_inc(totals + 1);
    atomic_sub(totals + 2, -(int)id - 1);
    atomic_min(totals + 3, -value);
    atom_max(totals + 4, value);
    atomic_min((global uint *)totals + 5, value);
    atomic_cmpxchg(totals + 6, 7, 99);
    mem_fence(CLK_GLOBAL_MEM_FENCE);
    totals[7] = get_global_size(three);
    totals[8] = get_num_groups(three - 2);
    totals[9] = get_global_id(7) + get_global_offset(0);
    totals[10] = get_global_size(three - 3) * get_work_dim();
}
