// The host chooses a kernel's work-group size.
// unchanged:
// flags: --pass opt-levels/fold-built-ins
kernel void ids(global uint *data) {
    data[get_global_id(0)] = get_local_id(0) + get_local_id(1);
}
