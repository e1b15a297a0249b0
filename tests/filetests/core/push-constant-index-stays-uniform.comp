// Vulkan, Push Constant Interface: "Any member of a push constant block that is declared as an array must only be
// accessed with dynamically uniform indices." The index is uniform within each arm but differs between them, so
// the two loads stay in their arms.
// env: vulkan1.2
// flags: -O2
// never: OpAccessChain %_ptr_PushConstant_uint [\s\S]*Op(?:BranchConditional|Select) 
#version 450
layout(local_size_x = 16) in;
layout(set = 0, binding = 0) buffer Out { uint result[]; };
layout(push_constant) uniform Push { uint weights[2]; };

void main() {
    uint id = gl_GlobalInvocationID.x, side = id & 1u;
    if (side == 0u) {
        result[2u * id] = weights[side] + 1u;
    } else {
        result[2u * id + 1u] = weights[side] * 3u;
    }
}
