// Elements of whole words leave no doubt, so the host need state nothing.
// flags: -O2 --family vulkan-core
// count: 0 SpecId
// never: OpCapability \w*(8|16)|OpType(Int|Float) (8|16)\b
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
struct Item { uint value; uint8_t tag; };
layout(binding = 0) buffer Data { uint count; Item items[]; };
void main() { count = items.length() + items[1].tag; }
