// Known values at 16, 32 and 64 bits. The operands are variables, which glslang does not fold.
// never: Op(IAdd|IMul|SDiv|UDiv|Shift\w+|BitField\w+|BitCount|BitReverse|ExtInst|[SU]Convert|Select)\s
// expect: 0 0 -3 0x7ffffffc -4 15 -1 0xff5f 3 0xe0000000 2 7 -7 1
// expect: 0 24464 -1 0 1 -1 -1
// flags: --pass opt-levels/ssa --pass opt-levels/fold-constants
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(binding = 0) buffer Data { uint r[19]; };
void main() {
    uint all = 0xffffffffu, seven = 7u, mask = 0xffffu;
    int minus = -7;
    r[0] = all + 1u;
    r[1] = minus / 2;
    r[2] = uint(minus) / 2u;
    r[3] = minus >> 1;
    r[4] = all >> 28;
    r[5] = bitfieldExtract(int(seven), 0, 3);
    r[6] = bitfieldInsert(mask, 5u, 4, 4);
    r[7] = bitCount(seven);
    r[8] = bitfieldReverse(seven);
    r[9] = findMSB(minus);
    r[10] = abs(minus);
    r[11] = min(minus, 3);
    r[12] = uint(minus < 1);

    uint16_t narrow = 300us;
    int16_t negative = -1s;
    uint64_t wide = 0xfffffffful;
    r[13] = uint(narrow * narrow);
    r[14] = int(negative);
    r[15] = uint(wide + 1ul);
    r[16] = uint((wide + 1ul) >> 32);
    r[17] = uint(int64_t(minus) >> 40);
    r[18] = unpack32(wide << 32).y;
}
