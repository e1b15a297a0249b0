#version 450
layout(local_size_x = 4) in;
layout(constant_id = 0) const uint ROUNDS = 3u;
layout(binding = 0) buffer Data { uint data[16]; };

uint share(uint total, uint parts) { return total / (parts | 1u); }

void main() {
    uint own = gl_LocalInvocationIndex;
    for (uint round = 0u; round < ROUNDS; round++) data[own] += share(data[own + 4u], data[own + 8u]);
}
