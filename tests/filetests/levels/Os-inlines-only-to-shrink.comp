// Os keeps the calls of a function that would grow the module.
// flags: -Os
// count: 3 OpFunctionCall
// never: OpFunctionCall .*small
#version 450
layout(binding = 0) buffer Data { uint a, b, c; };
uint small(uint n) { return n + 1u; }
uint large(uint n) {
#define ROUND n = (n ^ (n >> 7u)) * 0x9e3779b1u + (n >> 3u);
#define FOUR ROUND ROUND ROUND ROUND
    FOUR FOUR FOUR FOUR
    return n;
}
void main() { a = small(large(a)); b = small(large(b)); c = large(c); }
