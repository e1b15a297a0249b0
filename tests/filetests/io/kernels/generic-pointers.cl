// A generic pointer of unknown origin takes the atomic path.
// compile: -cl-std=CL2.0
// run: interpreter
// keep: OpTypePointer Generic %uint
// keep: OpAtomicOr
// flags: --family evergreen
kernel void k(global char *bytes, local char *shared) {
    char *chosen = bytes[0] ? (char *)bytes : (char *)shared;
    chosen[get_global_id(0)] = 1;
}
