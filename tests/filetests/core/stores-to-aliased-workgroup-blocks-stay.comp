// Nothing loads from the first two blocks by name, but all three are one piece of memory.
// env: vulkan1.3
// flags: -O4
// expect: 0 5 9
#version 450
#extension GL_EXT_shared_memory_block : require
layout(binding = 0) buffer Out { uint low; uint high; };
shared Words { uint words[2]; } written;
shared Second { uint skipped; uint word; } overwritten;
shared Pair { uvec2 pair; } read;
void main() {
    written.words[0] = 5u;
    written.words[1] = 7u;
    overwritten.word = 9u;
    low = read.pair.x;
    high = read.pair.y;
}
