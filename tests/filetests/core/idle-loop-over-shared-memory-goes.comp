// No exit depends on what the loop loads, so it waits for nothing.
// never: OpLoopMerge
#version 450
layout(local_size_x = 4) in;
layout(binding = 0) buffer Data { uint count; uint words[]; };
shared uint cells[4];
void main() {
    uint sum = 0u;
    for (uint i = 0u; i < (count & 3u); ++i) sum += cells[i];
    words[gl_LocalInvocationIndex] = 7u;
}
