// In a vertex shader a loop keeps its factors, and one-minus-mul applies once reordering is on.
// flags: -O2 --unsafe-math --option unsafe-math/peephole:reorder=on
// check: OpLoopMerge
// check: OpFMul
// check: OpFAdd
// check: OpBranch
// count: 2 OpFMul
// never: OpFSub %float %float_1
#version 450
layout(location = 0) in vec4 v;
layout(location = 0) out vec2 result;

void main() {
    float sum = 0.0;
    for (int i = 0; i < gl_VertexIndex; i++) {
        sum += float(i) * v.x;
    }
    result = vec2(sum, v.y * (1.0 - v.z));
}
