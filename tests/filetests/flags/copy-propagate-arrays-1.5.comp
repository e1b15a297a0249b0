// A copy of a part of a uniform buffer is read there, though its layout differs.
// env: vulkan1.2
// flags: --copy-propagate-arrays --eliminate-dead-code-aggressive
// not: OpVariable %_ptr_Function
#version 450
layout(local_size_x = 4) in;
layout(binding = 0) buffer Data { uint data[64]; };
struct Light { vec4 tints[4]; float power; };
layout(binding = 1) uniform Lights { Light lights[2]; };

void main() {
    Light light = lights[gl_LocalInvocationIndex & 1u];
    data[gl_LocalInvocationIndex] = floatBitsToUint(light.tints[data[8] & 3u].y + light.power);
}
