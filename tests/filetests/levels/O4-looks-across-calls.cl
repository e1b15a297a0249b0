// O4 moves the constant in, drops the unused parameter, reads the table and merges the twins.
// flags: -O4
// count: 1 OpIMul
// check: OpIMul %uint {{%\w+}} %uint_6
// next: OpIAdd %uint {{%\w+}} %uint_7
// keep: OpTypeFunction %uint %uint\n
// never: OpVariable \S+ UniformConstant
static constant uint table[4] = {3, 5, 7, 11};
static uint scale(uint n, uint factor, uint unused) { return n * factor + table[2]; }
static uint twin(uint n, uint factor, uint unused) { return n * factor + table[2]; }
kernel void run(global uint *data) { data[0] = scale(data[1], 6, data[2]) + twin(data[3], 6, 9); }
