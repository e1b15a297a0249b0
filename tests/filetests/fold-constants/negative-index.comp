// The first copy of the body has the index -1, under a condition that no pass can decide.
// check: OpAccessChain {{.*}} %uint_4294967295
// input: 0 0 5 6
// expect: 0 0 5 6 5
#version 450
#extension GL_EXT_control_flow_attributes : require
layout(binding = 0) buffer Data { int first; int items[]; };
void main() {
    int sum = 0;
    [[unroll]] for (int i = 0; i < 2; i++) {
        if (i > first) sum += items[i - 1];
    }
    items[2] = sum;
}
