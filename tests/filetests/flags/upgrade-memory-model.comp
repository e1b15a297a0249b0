// Each access says what its variable, its member or its storage class said.
// flags: --upgrade-memory-model
// check: OpMemoryModel Logical Vulkan
// never: Decorate .*(Coherent|Volatile)
// count: 1 MakePointerAvailable|NonPrivatePointer %uint_2
// count: 1 MakePointerVisible|NonPrivatePointer %uint_2
// count: 1 MakePointerAvailable|NonPrivatePointer %uint_5
// count: 1 Volatile|MakePointerVisible
// keep: OpAtomicIAdd %uint %\w+ %uint_5
// count: 1 MakeTexelAvailable|NonPrivateTexel
#version 450
layout(local_size_x = 4) in;
layout(binding = 0) buffer Data { coherent uint seen[4]; uint plain[4]; volatile uint watched; uint total; };
layout(binding = 1, rgba8) uniform coherent image2D picture;
shared uint exchanged[4];
void main() {
    uint own = gl_LocalInvocationIndex;
    exchanged[own] = plain[own] + watched;
    barrier();
    seen[own] = exchanged[3u - own];
    atomicAdd(total, 1u);
    imageStore(picture, ivec2(own, 0), vec4(1.0));
}
