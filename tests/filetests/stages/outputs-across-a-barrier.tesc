// An invocation reads its neighbour's output after the barrier, and not what it stored itself.
// check: OpControlBarrier
// check: OpLoad %float
#version 450
layout(vertices = 4) out;
layout(location = 0) in float height[];
layout(location = 0) out float raised[];
void main() {
    float own = height[gl_InvocationID];
    raised[gl_InvocationID] = own + 1.0;
    barrier();
    if (gl_InvocationID == 0) gl_TessLevelOuter[0] = raised[1] - raised[0];
}
