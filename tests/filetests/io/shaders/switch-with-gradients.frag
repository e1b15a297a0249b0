// Under a non-uniform index the derivatives come first, scaled by the bias.
// run: interpreter
// check: OpDPdx
// check: Exp2
// check: OpSwitch
// count: 2 Grad
// never: ImplicitLod
// flags: -O2 --family vulkan-core
// never: OpCapability \w*(8|16)|OpType(Int|Float) (8|16)\b
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_nonuniform_qualifier : require
layout(binding = 0) uniform sampler2D images[2];
layout(location = 0) in vec3 at;
layout(location = 1) flat in int index;
layout(location = 0) out vec4 colour;
void main() { colour = textureProj(images[nonuniformEXT(index)], at, at.x); }
