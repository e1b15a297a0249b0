// An argument that is only handed in becomes a value, even if the function changes it. One that comes back does not.
// flags: --pass opt-levels/pass-by-value
// check: %scale_u1_u1_ = OpFunction
// next: OpFunctionParameter %uint
// next: OpFunctionParameter %_ptr_Function_uint
// input: 0 3 5
// expect: 0 11 23
#version 450
layout(binding = 0) buffer Data { uint a, b; };
uint scale(uint factor, inout uint total) {
    factor += 1u;
    total += factor;
    return factor * 2u;
}
void main() {
    uint total = b;
    uint first = scale(a, total);
    a += first;
    scale(first + 5u, total);
    b = total;
}
