// Only a `restrict` pointer is known not to alias another.
// run: interpreter
// check: OpFunction %void
// count: 3 OpLoad %uint
// flags: --pass opt-levels/ssa --pass opt-levels/number-values
kernel void may_alias(global uint *a, global uint *b) {
    uint before = *a;
    *b = 1;
    b[1] = before + *a;
}

kernel void apart(global uint *restrict a, global uint *restrict b) {
    uint before = *a;
    *b = 1;
    b[1] = before + *a;
}
