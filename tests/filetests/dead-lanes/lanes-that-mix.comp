// One lane of these results depends on other lanes of the operand.
// unchanged:
// flags: --pass opt-levels/dead-lanes
#version 450
layout(binding = 0) buffer Data { float x, y, z, r[4]; mat2 m; };
void main() {
    r[0] = normalize(vec2(x, y)).x;
    r[1] = cross(vec3(x, y, z), vec3(z, x, y)).x;
    r[2] = (m * vec2(x, y)).x;
    r[3] = reflect(vec2(x, y), vec2(y, z)).x;
}
