// Emulation needs a buffer from the host.
// error: local.mode
// error: host.scratch
// flags: --family r700
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 16) in;
layout(binding = 0) buffer Data { uint data[]; };
shared int8_t bytes[16];
void main() {
    uint id = gl_LocalInvocationID.x;
    bytes[id] = int8_t(data[id]);
    barrier();
    data[id] = bytes[15u - id];
}
