// A struct with large arrays is copied from a uniform block to a local, by OpCopyLogical, and indexed at run time.
// The two elements are read from the block: no local copy is made.
// env: vulkan1.2
// flags: -O
// never: OpVariable %\w+ (Function|Private)
// never: OpLoad %(_arr|Rig|_struct)
#version 450
layout(local_size_x = 16) in;
struct Rig { mat4 joints[64]; vec4 rest[64]; };
layout(set = 0, binding = 0) buffer Out { vec4 result[]; };
layout(set = 0, binding = 1) uniform Scene { Rig rig; };

void main() {
    uint id = gl_GlobalInvocationID.x;
    Rig mine = rig;
    result[id] = mine.joints[id & 63u][1] + mine.rest[(id * 3u) & 63u];
}
