// A shared header declares an acceleration structure that this shader never uses. Once that is gone, so are its
// capability and extension, and the shader loads on a device without ray tracing.
// env: vulkan1.2
// run: interpreter
// flags: -O --trim-capabilities
// never: OpCapability Ray
// never: SPV_KHR_ray
#version 460
#extension GL_EXT_ray_query : require
layout(local_size_x = 16) in;
layout(set = 0, binding = 0) buffer Out { uint result[]; };
layout(set = 0, binding = 1) uniform accelerationStructureEXT world;

void main() { result[gl_GlobalInvocationID.x] += 1u; }
