// Known values at 16, 32 and 64 bits, for scalars, vectors, matrices and extended instructions.
// never: Op(F(Add|Sub|Mul|Div|Mod|Negate|Convert)|Convert\w+|Dot|\w+Times\w+|Transpose|OuterProduct|ExtInst)\s
// expect: 0 0x3e99999a 0x80000000 0.5 -2.0 2048.0 1.0 11.0 7.0 10.0 5.0 11.0 22.0 2.0 8.0
// expect: 0 5.0 -3.0 -2.0 0.5 8.0 1.0 2.5 1.0 0.0 -1.0
// flags: --pass opt-levels/ssa --pass opt-levels/fold-constants
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(binding = 0) buffer Data { float r[24]; };
void main() {
    float tenth = 0.1, zero = 0.0, x = -2.5, two = 2.0;
    float16_t large = 2048.0hf;
    double huge = 16777216.0lf;
    r[0] = tenth + 0.2;
    r[1] = -zero;
    r[2] = mod(x, 1.0);
    r[3] = float(int(x));
    r[4] = float(large + 1.0hf);
    r[5] = float((huge + 1.0lf) - huge);

    vec2 v = vec2(1, 2), w = vec2(3, 4);
    mat2 m = mat2(1, 2, 3, 4);
    r[6] = dot(v, w);
    r[7] = (m * v).x;
    r[8] = (m * v).y;
    r[9] = (v * m).x;
    r[10] = (v * m).y;
    r[11] = (m * m)[1][1];
    r[12] = transpose(m)[1][0];
    r[13] = outerProduct(v, w)[1][1];

    r[14] = length(w);
    r[15] = floor(x);
    r[16] = roundEven(x);
    r[17] = fract(x);
    r[18] = pow(two, 3.0);
    r[19] = clamp(two, 0.0, 1.0);
    r[20] = mix(two, 4.0, 0.25);
    r[21] = step(two, 2.0);
    r[22] = sin(zero);
    r[23] = cross(vec3(0, v.x, 0), vec3(1, 0, 0)).z;
}
