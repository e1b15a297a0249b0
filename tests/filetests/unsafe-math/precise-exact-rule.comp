// An exact rule applies to precise code, and its result is precise too.
// flags: -O2 --unsafe-math
// check: OpDecorate [[product:%\w+]] NoContraction
// check: [[product]] = OpFMul %float {{%\w+}} %float_0_25
#version 450
layout(binding = 0) buffer Data { float x; };

void main() {
    precise float quarter = x / 4.0;
    x = quarter;
}
