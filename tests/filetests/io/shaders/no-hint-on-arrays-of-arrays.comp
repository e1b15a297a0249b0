// `NonWritable` is not allowed on them.
// flags: -O2 --family vulkan-core
// env: spv1.3
// run: interpreter
// count: 0 NonWritable
#version 450
layout(binding = 0) buffer Out { uint result; };
layout(binding = 1) buffer In { uint value; } grid[2][2];
void main() { result = grid[1][0].value; }
