// pow-small and div-rsqrt fire on vectors.
// flags: -O2 --unsafe-math
// run: interpreter
// env: vulkan1.1
// never: \bPow\b
// never: OpFDiv
#version 450
layout(local_size_x = 16) in;
layout(set = 0, binding = 0) buffer Out { vec4 result[]; };
layout(set = 0, binding = 1) readonly buffer In { vec4 source[]; };

void main() {
    uint id = gl_GlobalInvocationID.x;
    vec4 x = abs(source[id]) + 1.0;
    result[id] = pow(x, vec4(4.0)) + vec4(1.0) / inversesqrt(x);
}
