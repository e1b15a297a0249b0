// A kernel needs no construct for that.
// flags: --merge-return
// count: 1 OpReturnValue

__attribute__((noinline)) int pick(int x) { if (x & 1) return x * 3; return x - 7; }
kernel void run(global int *data) { data[get_global_id(0)] = pick(data[get_global_id(0)] & 255); }
