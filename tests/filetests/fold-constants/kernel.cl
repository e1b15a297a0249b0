// Known values of OpenCL's extended instructions.
// never: OpExtInst\s
// expect: 0 29 3 0xe0000000 6 7 -1 5.0 -2.0
// flags: --pass opt-levels/ssa --pass opt-levels/fold-constants
kernel void known(global uint *r) {
    uint seven = 7;
    float two = 2.0f;
    r[0] = clz(seven);
    r[1] = popcount(seven);
    r[2] = rotate(seven, 61u);
    r[3] = mul_hi(seven, 0xffffffffu);
    r[4] = max(seven, 3u);
    r[5] = mul_hi((int)seven, -1);
    r[6] = as_uint(fma(two, two, 1.0f));
    r[7] = as_uint(copysign(two, -1.0f));
}
