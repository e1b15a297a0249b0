// Like operations on neighbouring lanes become one, and a value is converted once. An operation that would need more
// conversions than it saves keeps 32 bits.
// flags: -O2 --convert-relaxed-to-half
// check: OpFMul %v2half
// check: OpFAdd %v2half
// count: 0 OpFMul %half
// count: 1 OpFSub %float
#version 450
layout(location = 0) in mediump vec2 a;
layout(location = 1) in mediump vec2 b;
layout(location = 0) out mediump vec2 pair;
layout(location = 1) out highp float lone;
layout(binding = 0) uniform Values { mediump float p, q; highp float scale; };
void main() {
    mediump vec2 sum = a * a + b;
    pair = vec2(sum.x * 3.0 + 1.0, sum.y * 5.0 + 2.0);
    lone = (p - q) * scale;
}
