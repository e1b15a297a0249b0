// A long copy, and one of unknown size, are loops.
// never: OpCopyMemory
// flags: --family evergreen
typedef struct { short values[101]; } Large;
kernel void k(global Large *items, global char *bytes) {
    size_t id = get_global_id(0);
    items[id] = items[id + 16];
    __builtin_memcpy(bytes + id * 64, bytes + 2001 + id, id * 3);
}
