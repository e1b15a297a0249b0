// A kernel's members have no offsets to hold them in place.
// flags: -O2 --pass opt-levels/dead-members
// keep: OpTypeStruct %uint %uint %uint
typedef struct { uint a, b, c; } Triple;
kernel void last(global Triple *in, global uint *out) { out[get_global_id(0)] = in[get_global_id(0)].c; }
