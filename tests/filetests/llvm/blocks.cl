// import: all
// compile: -cl-std=CL2.0
// input: 1 3 4
// expect: 0 7 16
int (^const square)(int) = ^(int x) { return x * x; };

kernel void k(global int *out, global const int *in) {
    int bias = in[0];
    int (^add)(int) = ^(int x) { return x + bias; };
    out[0] = add(in[1]);
    out[1] = square(in[1]);
}
