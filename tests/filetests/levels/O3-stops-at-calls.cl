// Unoptimised clang marks every function DontInline. O3 leaves the calls, and merges the twins.
// flags: -O3
// count: 1 OpIMul
// count: 2 OpFunctionCall %uint
static constant uint table[4] = {3, 5, 7, 11};
static uint scale(uint n, uint factor, uint unused) { return n * factor + table[2]; }
static uint twin(uint n, uint factor, uint unused) { return n * factor + table[2]; }
kernel void run(global uint *data) { data[0] = scale(data[1], 6, data[2]) + twin(data[3], 6, 9); }
