// Not on a divergent, changing or possibly undefined condition, nor on one that only some iterations test.
// flags: --pass opt-levels/ssa --pass opt-levels/unswitch
// run: no
// count: 5 OpLoopMerge
#version 450
layout(local_size_x = 4) in;
layout(binding = 0) buffer Data { uint data[]; };
layout(binding = 1) uniform Settings { uint mode; uint scale; };

void main() {
    bool divergent = gl_LocalInvocationIndex < 2u, written = data[9] > 2u;
    bool shifted = (1u << scale) > 4u, plain = mode > 2u;
    for (uint i = 0u; i < 6u; i++) { if (divergent) data[i] += 1u; barrier(); }
    for (uint i = 0u; i < 6u; i++) if (written) data[i] += 2u;
    for (uint i = 0u; i < 6u; i++) if (i < mode) data[i] += 3u;
    for (uint i = 0u; i < mode; i++) if (shifted) data[i] += 4u;
    for (uint i = 0u; i < 6u; i++) if (data[i] == 0u) { if (plain) data[i] += 5u; }
}
