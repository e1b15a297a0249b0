// llvm-spirv 15 crashes on an OpCompositeConstruct of values, so no pass may give a kernel one.
// never: OpCompositeConstruct
// keep: OpSelect %v4uint
typedef struct { uint low, high; } Pair;
kernel void run(global uint4 *data) {
    uint a = data[1].x, b = data[1].y;
    uint4 mixed = (uint4)(a + 1, b * 3, a ^ b, 7);
    uint4 chosen = data[2];
    if (a > b) chosen = mixed;
    Pair pair = {a, b};
    data[0] = chosen + (uint4)(pair.low);
}
