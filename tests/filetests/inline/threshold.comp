// Past the threshold, a function is inlined only if that shrinks the module.
// flags: --pass opt-levels/inline:threshold=25
// run: interpreter
// count: 0 OpFunctionCall %void %small
// count: 0 OpFunctionCall %void %once
// count: 3 OpFunctionCall %void %large
#version 450
layout(binding = 0) buffer Data { uint data[]; };

void small() { data[0] = 1u; }
void large() { data[1] = data[2] * data[3] + data[4] * data[5] + data[6] * data[7]; }
void once() { data[2] = data[1] * data[3] + data[4] * data[5] + data[6] * data[7]; }

void main() {
    small(); large(); small(); large(); small(); large();
    once();
}
