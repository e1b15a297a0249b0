// import: 15-O0 19-O0
// env: spv1.4
// flags: -O0
// check: UserSemantic "hot"
// check: OpLoopMerge {{%\w+ %\w+}} Unroll
// check: OpLoopMerge {{%\w+ %\w+}} DontUnroll
// check: OpLoopMerge
// check: Nontemporal
// run: interpreter
// input: 1 1 2 3 4
// expect: 0 60
kernel void k(global int *out, global const int *in) {
    int sum __attribute__((annotate("hot"))) = 0;
#pragma unroll
    for (int i = 0; i < 4; i++) {
#pragma nounroll
        do
            sum += in[i];
        while (sum & 1);
    }
#pragma unroll 2
    while (true) {
        if (sum > 30)
            break;
        sum *= 2;
    }
    __builtin_nontemporal_store(sum + 4, out);
}
