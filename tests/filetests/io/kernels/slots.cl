// Private and constant memory are slots of 16 bytes, and variables are padded to them.
// keep: OpVectorExtractDynamic
// keep: OpVectorInsertDynamic
// keep: Alignment 16
// never: OpLoad %u(char|short)
// flags: -O2 --family r700
typedef struct { char tag; short values[4]; } Settings;
constant short table[5] = {3, -1, 4, -1, 5};
kernel void k(global int *data, constant char *given, Settings settings) {
    size_t id = get_global_id(0);
    int value = data[id];
    char bytes[21] = {0};
    long longs[3] = {1, 2, 3};
    float whole[2];
    bytes[id] = value;
    longs[value & 1] = (long)value << 20;
    whole[id & 1] = 0.0f;
    float part = modf(id * 0.75f, &whole[~id & 1]);
    data[id] = bytes[id & 14] + (longs[1] >> 24) + table[id % 5] + table[2] + given[id * 3] + settings.values[id & 3] + (int)(part * 4 + whole[1]);
}
