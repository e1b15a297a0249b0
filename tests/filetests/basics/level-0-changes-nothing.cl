// flags: -O0
// unchanged:
// input: 0 1 2 3
// input: 1 10
// expect: 0 11 12 13
kernel void add(global uint *data, uint step) {
    data[get_global_id(0)] += step;
}
