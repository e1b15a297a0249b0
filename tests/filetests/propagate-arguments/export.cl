// Another module may call an exported function with other arguments.
// never: OpIMul %uint %\w+ %uint_3
// keep: OpFunctionCall %uint %scale %\w+ %uint_3
// flags: --pass opt-levels/ssa --pass opt-levels/propagate-arguments
uint scale(uint x, uint factor) { return x * factor; }
kernel void triple(global uint *data) {
    data[get_global_id(0)] = scale(data[get_global_id(0)], 3);
}
