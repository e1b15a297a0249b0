// Repeated loads and products go, a store is forwarded, and an overwritten one is dropped.
// count: 1 OpIMul
// count: 2 OpLoad
// count: 2 OpStore
// input: 0 3 5
// expect: 0 3 5 30
// flags: --pass opt-levels/number-values
#version 450
layout(binding = 0) buffer Data { uint a, b, d; };
shared uint c;
void main() {
    c = 1u;
    c = a * b + b * a;
    d = c;
}
