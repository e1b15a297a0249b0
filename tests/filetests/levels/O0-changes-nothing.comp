// flags: -O0
// unchanged:
// count: 1 OpFunctionCall
#version 450
layout(binding = 0) buffer Data { uint value; };
uint twice(uint n) { return n * 2u + 0u; }
void main() { uint unused = 3u; value = twice(value) + 1u; }
