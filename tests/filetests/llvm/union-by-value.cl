// An inlined callee gets all of a union, even what is padding in the member that LLVM types it by.
// import: 15-O0 19-O0
// flags: -O2 --option opt-levels/inline:force=true
// count: 0 OpFunctionCall
// input: 0 14 7 9
// expect: 0 14 7 9 14 7 9
typedef union { struct { char c; int i; } s; short h[4]; } Gapped;
typedef union { int3 v; int w[4]; } Three;
typedef union { struct { char c; global int *p; } s; int w[2]; } Pointing;

static int second(Gapped u) { return u.h[1]; }
static int fourth(Three u) { return u.w[3]; }
static int beside(Pointing u) { return u.w[1]; }

kernel void run(global int *data) {
    Gapped gapped;
    Three three;
    Pointing pointing;
    gapped.h[1] = data[0];
    three.w[3] = data[1];
    pointing.w[1] = data[2];
    data[3] = second(gapped);
    data[4] = fourth(three);
    data[5] = beside(pointing);
}
