// The callee changes its own copy of a struct, even when `force` overrides `DontInline`.
// flags: --pass opt-levels/inline:force=true
// count: 0 OpFunctionCall %uint
// check: OpCopyMemory %
// input: 0 5
// expect: 0 5 11
typedef struct { uint a, b, c, d, e; } Five;

static uint bump(Five five) { return ++five.a; }

kernel void run(global uint *data) {
    Five five;
    five.a = data[0];
    data[1] = bump(five) + five.a;
}
