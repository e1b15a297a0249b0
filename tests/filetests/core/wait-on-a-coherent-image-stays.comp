// The image reaches the read through a call, and is coherent all the same.
// run: interpreter
// keep: OpLoopMerge
// count: 1 OpImageRead
#version 450
layout(binding = 0) buffer Out { uint result; };
layout(binding = 1, r32ui) coherent uniform uimage2D flags;
layout(binding = 2, r32ui) uniform uimage2D plain;
bool is_set() { return imageLoad(flags, ivec2(0)).x != 0u; }
void main() {
    imageLoad(plain, ivec2(0));
    while (!is_set()) {}
    result = 1u;
}
