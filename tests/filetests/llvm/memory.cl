// Structs, unions, copies, tables and pointer arithmetic give what Khronos' translation gives.
// import: 15-O2 19-O0 19-O2
typedef struct { char tag; int3 at; short rest[3]; long big; } Item;
typedef struct __attribute__((packed)) { char a; int b; short c; } Packed;
typedef union { int4 whole; char bytes[16]; struct { long low, high; } halves; } Mixed;
typedef struct { int scale; int table[5]; } Settings;

constant int primes[2][3] = {{2, 3, 5}, {7, 11, 13}};
constant Item preset = {1, (int3)(2, 3, 4), {5, 6, 7}, 8};

Item bump(Item item, int by) {
    item.at += by;
    item.rest[by & 1] = by;
    return item;
}

bool is_odd(int n) { return n & 1; }

__attribute__((noinline)) void swap(global int **a, global int **b) {
    global int *kept = *a;
    *a = *b;
    *b = kept;
}

kernel void tail(global int *out, int value) { *out = value * 3; }

kernel void memory(global int *results, global int *in, global Packed *packed, Settings settings) {
    int id = get_global_id(0), n = in[id] & 0xffff;
    global int *out = results + 32 * id;

    Item item = bump(preset, n);
    *out++ = item.tag + item.at.z + item.rest[0] + item.rest[1] + item.big + preset.rest[n & 1];
    Packed copy = packed[id];
    *out++ = copy.a ^ copy.b ^ copy.c;
    Mixed mixed = {.whole = (int4)(n, n + 1, n + 2, n + 3)};
    mixed.bytes[n & 15] = 77;
    *out++ = mixed.halves.high >> 8;
    *out++ = mixed.whole.y;
    settings.table[settings.scale & 3] = 9;
    *out++ = settings.table[2] ^ settings.scale;

    int grid[3][4] = {0}, *flat = &grid[0][0];
    flat[n % 12] = 5;
    *out++ = grid[0][1] + 2 * grid[1][2] + 4 * grid[2][3] + 8 * grid[1][0];
    struct { int a, b, c, d; } four = {1, 2, 3, n}, other = {n, 6, 7, 8};
    __builtin_memcpy(&four.b, &other.a, 12);
    *out++ = four.a + 10 * four.b + 100 * four.c + 1000 * four.d;
    vstore2((int2)(n, -n), 0, &other.c);
    *out++ = other.d;
    int many[400] = {0};
    many[n % 400] = 1;
    *out++ = many[3] + many[n % 400];

    global int *first = in, *second = in + 9;
    if (is_odd(n)) swap(&first, &second);
    *out++ = *first ^ (second - first);
    *out++ = first < second;
    *out++ = *(global short *)((global char *)in + 2 * (n & 31) + 6);
    *out++ = primes[n & 1][n % 3];
    int picked = 40;
    switch (n & 7) {
    case 1: case 4: picked = in[2]; break;
    case 2: case 6: break;
    case 3: picked = in[5]; results[1000 + id] = 1;
    default: picked ^= 3;
    }
    *out++ = picked;
    long sum = 0;
    for (long i = 0; i < (n & 255); i++) sum += i * i;
    *out++ = sum;
    tail(out, n);
}
