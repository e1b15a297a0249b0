// Only the decorated member of a block is invariant.
// flags: -O2 --unsafe-math
// check: OpFDiv {{.*}} %float_3
// count: 1 OpFDiv
#version 450
layout(location = 0) in vec4 v;
invariant gl_Position;

void main() {
    gl_Position = vec4(v.x / 3.0);
    gl_PointSize = v.y / 5.0;
}
