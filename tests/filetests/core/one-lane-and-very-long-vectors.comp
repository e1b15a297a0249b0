// Vectors of one lane and of a hundred go through a call with two returns.
// env: vulkan1.3
// flags: -O3 --unsafe-math
// run: interpreter
// never: OpFunctionCall|OpVariable %\w+ Function
#version 450
#extension GL_EXT_long_vector : require
layout(binding = 0) buffer Data { float x; float y; };
vector<float, 100> spread(float of) {
    if (of < 0.0) return vector<float, 100>(2.0);
    return vector<float, 100>(of) * 3.0;
}
void main() {
    vector<float, 1> one = vector<float, 1>(y) + vector<float, 1>(1.0);
    x = spread(x)[70] + one[0];
}
