// A driver may compute these in halves, so the scale stays where it is. In full precision it moves.
// flags: -O2 --unsafe-math
// count: 4 OpFMul
// check: OpLoopMerge
// check: OpFMul
// check: OpFAdd
// check: OpFAdd
#version 450
layout(location = 0) in mediump vec3 low;
layout(location = 1) in vec3 high;
layout(location = 2) flat in int count;
layout(location = 0) out mediump vec2 relaxed;
layout(location = 1) out float full;

void main() {
    mediump float weight = low.z, mean = 0.0, step = low.x;
    relaxed.x = low.x * weight + low.y * weight;
    for (int i = 0; i < count; i++) {
        mean += step * weight;
        step += low.y;
    }
    relaxed.y = mean;
    full = high.x * high.z + high.y * high.z;
}
