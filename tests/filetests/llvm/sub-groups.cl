// import: all
// env: spv1.3
// compile: -cl-std=CL2.0
// flags: -O2 --spirv-ext +SPV_KHR_subgroup_rotate,+SPV_KHR_uniform_group_instructions
// run: interpreter
// expect: 0 1 0 1 1 1 12 10 5 2 2 1 0 2 11 13 12 11 46 110 21 -13 1 1 11 24 0
#define BUILTIN __attribute__((overloadable, convergent))
BUILTIN int sub_group_rotate(int, int);
BUILTIN int work_group_reduce_mul(int);
BUILTIN int work_group_reduce_logical_and(int);

__attribute__((reqd_work_group_size(4, 1, 1))) kernel void k(global int *out) {
    int id = get_sub_group_local_id(), value = 10 + id;
    uint4 even = sub_group_ballot(id % 2 == 0);
    int found[] = {
        sub_group_non_uniform_any(sub_group_elect()),
        sub_group_non_uniform_all(id),
        sub_group_non_uniform_all_equal(id / 4),
        sub_group_ballot_bit_extract(even, 2),
        sub_group_shuffle(sub_group_inverse_ballot(even), 2),
        sub_group_non_uniform_broadcast(value, 2),
        sub_group_broadcast_first(value),
        even.x,
        sub_group_ballot_bit_count(even),
        sub_group_shuffle(sub_group_ballot_inclusive_scan(even), 2),
        sub_group_shuffle(sub_group_ballot_exclusive_scan(even), 2),
        sub_group_ballot_find_lsb(even),
        sub_group_ballot_find_msb(even),
        sub_group_shuffle(value, 1),
        sub_group_shuffle_xor(value, 3),
        sub_group_shuffle_down(value, 2),
        sub_group_shuffle(sub_group_shuffle_up(value, 1), 2),
        sub_group_non_uniform_reduce_add(value),
        sub_group_shuffle(sub_group_non_uniform_scan_exclusive_mul(value), 2),
        sub_group_clustered_reduce_add(value, 2),
        sub_group_non_uniform_reduce_min(-value),
        sub_group_non_uniform_reduce_logical_xor(id),
        get_sub_group_le_mask().x,
        sub_group_rotate(value, 1),
        work_group_reduce_mul(id + 1),
        work_group_reduce_logical_and(id),
    };
    for (int i = 0; id == 0 && i < sizeof found / sizeof *found; i++)
        out[i] = found[i];
}
