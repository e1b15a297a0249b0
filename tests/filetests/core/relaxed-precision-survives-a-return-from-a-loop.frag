// Every phi that carries the result out of the loop and the function is mediump.
// never: \A(?=[\s\S]*?\s(%\w+) = Op(?:Phi|Select) %v4float)(?![\s\S]*OpDecorate \1 RelaxedPrecision)
// never: \A(?=[\s\S]*\s(%\w+) = Op(?:Phi|Select) %v4float)(?![\s\S]*OpDecorate \1 RelaxedPrecision)
// keep: OpPhi %v4float
#version 450
precision mediump float;
layout(location = 0) in mediump vec4 base;
layout(location = 0) out mediump vec4 colour;
vec4 dim(vec4 x) {
    while (x.a > 0.1) {
        if (x.r < 0.25) return vec4(0.5);
        x *= x;
    }
    return sqrt(x);
}
void main() { colour = dim(base); }
