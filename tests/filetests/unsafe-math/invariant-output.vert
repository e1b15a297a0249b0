// What an invariant output depends on stays as it is: through memory, a call and a branch condition.
// flags: --unsafe-math
// count: 3 OpFDiv
// count: 1 OpFMul
#version 450
layout(location = 0) in vec4 v;
layout(location = 0) out float plain;
invariant gl_Position;
float kept[2];

float third() { return v.z / 3.0; }

void main() {
    kept[gl_VertexIndex & 1] = v.x / 5.0;
    gl_Position = vec4(0);
    if (v.y / 7.0 > 1.0) {
        gl_Position = vec4(kept[0], third(), 0, 1);
    }
    plain = v.w / 9.0;
}
