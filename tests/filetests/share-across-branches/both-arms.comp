// The product moves above the branch, and the store below it.
// check: OpIMul
// check: OpBranchConditional
// check: OpPhi
// check: OpStore
// count: 1 OpIMul
// count: 1 OpStore
// input: 0 3 5
// expect: 0 16
// flags: --pass opt-levels/ssa --pass opt-levels/number-values --pass opt-levels/share-across-branches
#version 450
layout(binding = 0) buffer Data { uint a, b; };
void main() {
    uint x = a, y = b;
    if (x < y) a = x * y + 1u;
    else a = x * y - 2u;
}
