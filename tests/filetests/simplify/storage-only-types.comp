// Without arithmetic capabilities, 16-bit values are only loaded, stored and converted. Narrowing is no identity.
// run: interpreter
// count: 3 OpFConvert
// never: OpConstant %half
// never: Op(IAdd|Bitcast|Select|Undef) %(half|ushort)
// flags: --pass opt-levels/ssa --pass opt-levels/simplify
#version 450
#extension GL_EXT_shader_16bit_storage : require
layout(binding = 0) buffer Data { float16_t h, narrowed, one; uint16_t s, t; float f; };
void main() {
    float value = 1.0;
    one = float16_t(value);
    narrowed = float16_t(float(h) * value);
    h = float16_t(f);
    f = float(narrowed);
    t = uint16_t(uint(s) + 0u);
}
