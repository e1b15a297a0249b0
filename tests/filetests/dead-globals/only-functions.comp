// A function that nothing calls goes, with what only it calls. Variables stay.
// flags: --pass opt-levels/dead-globals:only-functions=true
// compile: --keep-uncalled
// count: 2 = OpFunction {{%}}
// count: 1 %unused = OpVariable
// count: 1 OpFunctionCall
#version 450
layout(binding = 0) buffer Data { uint value; };
uint unused;
uint inner() { return unused; }
uint outer() { return inner(); }
uint next(uint n) { return n + 1u; }
void main() { value = next(value); }
