// The member of a buffer that is reached by its address is coherent.
// env: vulkan1.2
// flags: -Os
// run: interpreter
// keep: OpLoopMerge
#version 450
#extension GL_EXT_buffer_reference : require
layout(buffer_reference) coherent buffer Mailbox { uint ready; };
layout(push_constant) uniform Push { Mailbox mailbox; };
layout(binding = 0) buffer Out { uint result; };
void main() {
    while (mailbox.ready == 0u) {}
    result = 1u;
}
