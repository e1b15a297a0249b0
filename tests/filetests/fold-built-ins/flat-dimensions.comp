// Only z is known to be 0: x has four invocations, and y as many as a specialization constant says.
// count: 2 OpLoad %uint
// check: OpStore {{%\w+}} %uint_0
// flags: --pass opt-levels/fold-built-ins
#version 450
layout(local_size_x = 4, local_size_y_id = 0) in;
layout(binding = 0) buffer Data { uint y[4], z; };
void main() {
    y[gl_LocalInvocationID.x] = gl_LocalInvocationID.y;
    z = gl_LocalInvocationID.z;
}
