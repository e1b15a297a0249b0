// A constant table is read at compile time where the index is known.
// check: OpStore {{%\w+}} %uint_30
// expect: 0 30 20
// flags: --pass opt-levels/ssa --pass opt-levels/fold-constants --pass opt-levels/fold-globals
constant uint table[4] = {10, 20, 30, 40};
kernel void look_up(global uint *data) {
    uint known = 2;
    data[0] = table[known];
    data[1] = table[get_num_groups(0) & 3];
}
