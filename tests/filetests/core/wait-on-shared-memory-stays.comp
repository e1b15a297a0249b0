// Outside the Vulkan memory model shared variables are coherent, so the loop waits, and loads in each iteration.
// flags: -O3
// run: no
// keep: OpLoopMerge
// keep: (%\w+) = OpLabel\n\s*(%\w+) = OpLoad %uint %ready\n[\s\S]*OpLoopMerge|OpLoopMerge[\s\S]*OpLoad %uint %ready
// count: 2 OpLoad %uint %ready
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) buffer Out { uint before; uint after; };
shared uint ready;
void main() {
    if (gl_LocalInvocationIndex == 63u) ready = 1u;
    before = ready;
    while (ready == 0u) {}
    after = 1u;
}
