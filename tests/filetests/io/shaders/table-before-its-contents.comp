// A table's initializer comes to stand before the variable, though nothing else is made.
// flags: --pass io-expansion/lower
// keep: OpVariable %\w+ Private %
#version 450
layout(binding = 0) buffer Data { uint value; };
uint table[2];
void main() {
    uint index = value & 1u;
    table = uint[2](7u, 9u);
    value = table[index];
}
