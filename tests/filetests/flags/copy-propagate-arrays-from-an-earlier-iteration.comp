// The copy is of the index that an earlier iteration had.
// flags: --pass opt-levels/ssa --copy-propagate-arrays
// check: %light = OpVariable
#version 450
layout(local_size_x = 4) in;
layout(binding = 0) buffer Data { uint data[64]; };
struct Light { vec4 tints[4]; float power; };
layout(binding = 1) uniform Lights { Light lights[2]; };

void main() {
    Light light;
    for (uint i = 0u; i < 2u; i++) {
        if (i == 1u) data[gl_LocalInvocationIndex] = floatBitsToUint(light.tints[data[8] & 3u].x);
        light = lights[i];
    }
}
