// An array in a uniform block is passed by value and indexed at run time.
// The one element is read from the block: no local copy of the array is made.
// env: vulkan1.2
// flags: -O
// never: OpVariable %_ptr_(Function|Private)__arr
// never: OpLoad %_arr
#version 450
layout(local_size_x = 16) in;
layout(set = 0, binding = 0) buffer Out { vec4 result[]; };
layout(set = 0, binding = 1) uniform Palette { vec4 colours[32]; };

vec4 pick(vec4 table[32], uint at) { return table[at & 31u]; }

void main() {
    uint id = gl_GlobalInvocationID.x;
    result[id] = pick(colours, id * 7u);
}
