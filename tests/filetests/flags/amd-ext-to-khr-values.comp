// Folding shows the values: the middle of three, and the face and place on a cube.
// flags: --ssa-rewrite --amd-ext-to-khr -O
// run: no
// check: OpStore {{%\w+}} %int_n2
// check: OpStore {{%\w+}} %float_3
// check: OpStore {{%\w+}} %float_0_75
// check: OpStore {{%\w+}} %float_0_25
#version 450
#extension GL_AMD_gcn_shader : require
#extension GL_AMD_shader_trinary_minmax : require
layout(binding = 0) buffer Data { int middle; float face, across, down; };
void main() {
    int high = 5, low = -9, between = -2;
    vec3 direction = vec3(2.0, -4.0, 2.0);
    middle = mid3(high, low, between);
    face = cubeFaceIndexAMD(direction);
    across = cubeFaceCoordAMD(direction).x;
    down = cubeFaceCoordAMD(direction).y;
}
