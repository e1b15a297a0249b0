// A function returns a large struct from a uniform block, and the caller uses one scalar of it.
// Only that scalar is loaded.
// env: vulkan1.1
// flags: -O
// never: OpLoad %(_arr|Settings|_struct)
#version 450
layout(local_size_x = 16) in;
struct Settings { uvec4 history[24]; uint seed; };
layout(set = 0, binding = 0) buffer Out { uint result[]; };
layout(set = 0, binding = 1) uniform Frame { Settings settings; };

Settings current() { return settings; }

void main() {
    uint id = gl_GlobalInvocationID.x;
    result[id] = current().seed + id;
}
