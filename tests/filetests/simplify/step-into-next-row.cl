// A pointer that steps from one row of a local array into the next must keep the array in one piece.
// input: 0 1 2 3 4
// expect: 0 4
// flags: --pass opt-levels/ssa --pass opt-levels/simplify --pass opt-levels/split-aggregates
kernel void last(global uint *data) {
    if (get_global_id(0) != 0) return;
    uint rows[2][2];
    rows[0][0] = data[0];
    rows[0][1] = data[1];
    rows[1][0] = data[2];
    rows[1][1] = data[3];
    uint *first = &rows[0][0];
    data[0] = first[data[2] & 3];
}
