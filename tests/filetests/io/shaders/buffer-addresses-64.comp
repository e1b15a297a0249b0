// With them it is one integer.
// env: vulkan1.2
// val: --scalar-block-layout
// keep: OpConvertPtrToU
// flags: --family vulkan-core --option io-expansion/lower:arithmetic-int64=true
// never: OpCapability \w*(8|16)|OpType(Int|Float) (8|16)\b
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_scalar_block_layout : require
layout(local_size_x = 16) in;
struct Item { uint8_t tag; i16vec3 shorts; uint count; };
layout(buffer_reference, scalar, buffer_reference_align = 4) buffer Items { Item items[]; };
layout(buffer_reference, scalar, buffer_reference_align = 1) buffer Bytes { u8vec3 triples[]; };
layout(push_constant) uniform Pushed { Items list; Bytes first, second; };
void main() {
    uint id = gl_GlobalInvocationID.x;
    Bytes chosen = (id & 1u) == 0u ? first : second;
    Item item = list.items[id + 16u];
    item.shorts.y += int16_t(chosen.triples[id + 16u].z);
    list.items[id] = item;
    chosen.triples[id] = u8vec3(item.shorts);
    atomicAdd(list.items[40].count, uint(uint64_t(id) * 0x100000003ul >> 31));
}
