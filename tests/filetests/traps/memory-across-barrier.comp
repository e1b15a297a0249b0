// A neighbour overwrites the shared slot between barriers, and the buffer word changes in
// every iteration: no load may be reused, hoisted or forwarded from a store. Results must not change.
// env: vulkan1.0
// keep: OpControlBarrier
#version 450
layout(local_size_x = 16) in;
layout(set = 0, binding = 0) buffer Out { uint result[]; };
shared uint ring[16];

void main() {
    uint id = gl_GlobalInvocationID.x, me = gl_LocalInvocationID.x;
    result[id] = 1u;
    ring[me] = me;
    for (uint turn = 0u; turn < 3u; ++turn) {
        uint mine = ring[me];
        barrier();
        ring[(me + 1u) & 15u] = mine * 2u + turn;
        barrier();
        result[id] = result[id] * 31u + ring[me] - mine;
    }
}
