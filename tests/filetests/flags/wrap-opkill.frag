// A function that discards can be inlined into a continue construct once its discard is a call.
// flags: --wrap-opkill -O
// count: 1 OpFunctionCall
// count: 1 OpKill
// keep: OpLabel\s+OpKill\s+OpFunctionEnd
#version 450
layout(location = 0) in float limit;
layout(location = 0) out float colour;
float next(float x) { if (x > limit) discard; return x + 1.0; }
void main() { colour = 0.0; for (float x = 0.0; x < 4.0; x = next(x)) colour += x; }
