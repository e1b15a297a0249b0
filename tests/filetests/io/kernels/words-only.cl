// With words alone, an under-aligned access spans one more.
// keep: OpAtomicAnd
// never: OpLoad %u(char|short)|vload|vstore|OpCopyMemory
// flags: --family evergreen --option io-expansion/lower:global-narrow-load=extract,global-narrow-store=atomic,local-narrow-load=extract,local-narrow-store=atomic
typedef struct __attribute__((packed)) { char tag; int value; short pair[2]; long wide; } Record;
kernel void k(global Record *records, global short *shorts) {
    local uchar shared[16];
    size_t id = get_global_id(0);
    shared[id] = records[id].tag;
    barrier(CLK_LOCAL_MEM_FENCE);
    records[id].value ^= records[id].pair[1] + shared[15 - id];
    records[id].wide ^= records[id].wide >> 9;
    records[id + 20] = records[id];
    shorts[id] = shorts[id + 16] >> 1;
    vstore3(vload3(id + 100, shorts).zxy, id + 20, shorts);
}
