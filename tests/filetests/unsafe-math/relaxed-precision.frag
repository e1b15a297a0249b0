// A replacement is relaxed only if all that it replaces was.
// flags: -O2 --unsafe-math
// keep: OpDecorate (%\w+) RelaxedPrecision[\s\S]*\1 = OpFMul %float %\w+ %float_6\b
// keep: OpFMul %float %\w+ %float_35\b
// never: OpDecorate (%\w+) RelaxedPrecision[\s\S]*\1 = OpFMul %float %\w+ %float_35\b
#version 450
layout(location = 0) in mediump float x;
layout(location = 0) out mediump float relaxed;
layout(location = 1) out float full;

void main() {
    relaxed = x * 2.0 * 3.0;
    float wide = x * 5.0;
    full = wide * 7.0;
}
