// Two copies in a row, and a few parts of a large load, are read in place even at -O1.
// flags: -O1
// env: vulkan1.2
// never: OpVariable %\w+ (Function|Private)
// never: OpLoad %(_arr|Rig|_struct)
#version 450
layout(local_size_x = 4) in;
struct Rig { uvec4 joints[16]; uvec4 rest[16]; };
layout(binding = 0) buffer Out { uvec4 result[]; };
layout(binding = 1) uniform Scene { Rig rig; };
void main() {
    uint id = gl_GlobalInvocationID.x;
    Rig first = rig;
    uvec4 joint = first.joints[id];
    Rig second = first, third = rig;
    result[id] = joint + second.rest[id] + third.rest[3] + third.joints[5];
}
