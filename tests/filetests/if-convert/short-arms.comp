// Short arms become selects, nested ones too. Before SPIR-V 1.4 a vector needs a vector condition.
// flags: --pass opt-levels/ssa --pass opt-levels/if-convert
// count: 0 OpBranchConditional
// count: 3 OpSelect %
// check: OpCompositeConstruct %v2bool
#version 450
layout(binding = 0) buffer Data { uint data[]; };

void main() {
    uint a = data[0], b = data[1];
    uvec2 pair = uvec2(a, b);
    if (a > 2u) {
        if (b > 2u) a += b; else a ^= 5u;
    }
    if (b < 3u) pair = pair.yx + 1u;
    data[0] = a + pair.x * pair.y;
}
