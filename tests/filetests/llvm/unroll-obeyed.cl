// The long loop goes because it asks to, and the short one stays for the same reason.
// import: 15-O0 19-O0
// flags: -O2 --option llvm-import/translate:whole-program=true
// count: 1 OpLoopMerge
// count: 1 DontUnroll
// count: 101 OpIMul
// input: 1 1 1
// expect: 0 7
kernel void k(global int *out, global const int *in) {
    int product = 7, factor = in[0];
#pragma unroll
    for (int i = 0; i < 100; i++)
        product *= factor;
#pragma nounroll
    for (int i = 0; i < 2; i++)
        product *= in[i];
    *out = product;
}
