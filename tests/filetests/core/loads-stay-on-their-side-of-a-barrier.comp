// Neither the load before the barrier nor the invocation's own store says what a later load sees, in a loop or a call.
// flags: -O4
// input: 0 0
// expect: 0 0 6 6 6 6
#version 450
#extension GL_EXT_control_flow_attributes : require
layout(local_size_x = 4) in;
layout(binding = 0) buffer Data { uint start; uint sums[]; };
shared uint turn;
void meet() { barrier(); }
void main() {
    uint me = gl_LocalInvocationIndex, sum = start;
    if (me == 0u) turn = 0u;
    barrier();
    [[dont_unroll]] for (uint i = 0u; i < 4u; ++i) {
        sum += turn * start;
        meet();
        if (me == i) turn = i;
        meet();
        sum += turn;
        meet();
    }
    sums[me] = sum;
}
