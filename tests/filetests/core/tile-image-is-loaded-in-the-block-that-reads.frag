// SPIR-V 2.16.1: instructions that load an image must be in the block that consumes their result. That holds for
// the TileImageEXT (and TileAttachmentQCOM) storage class too. Inlining splits the block between the two.
// env: vulkan1.3
// flags: -O2
// never: (%\w+) = OpLoad %\w+ %before\n[\s\S]*OpLabel[\s\S]*OpColorAttachmentReadEXT %v4float \1\b
#version 460
#extension GL_EXT_shader_tile_image : require
layout(location = 0) tileImageEXT highp attachmentEXT before;
layout(location = 0) flat in int count;
layout(location = 0) out vec4 colour;

int pick(int n) {
    int sum = 0;
    for (int i = 0; i < n; i++) sum ^= i;
    return sum & 3;
}

void main() {
    colour = colorAttachmentReadEXT(before, pick(count));
}
