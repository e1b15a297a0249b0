// A specialization constant decides no branch, and a change reaches the end of a chain of phis.
// count: 5 OpPhi
// input: 0 5
// expect: 0 7
// flags: --pass opt-levels/ssa --pass opt-levels/propagate-constants
#version 450
layout(constant_id = 0) const bool is_on = true;
layout(binding = 0) buffer Data { uint n; };
void main() {
    uint a = 0u, b = 0u, c = 0u, offset = 1u;
    if (is_on) offset = 6u;
    for (uint i = 0u; i < n; i++) {
        a = b;
        b = c;
        c = 1u;
    }
    n = a + offset;
}
