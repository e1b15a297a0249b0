// A debugger still sees each source variable, and the call that inlined code came through.
// compile: -gVS
// keep: (%\w+) = OpExtInst %void %\w+ DebugInlinedAt %uint_13 [\s\S]*DebugScope %\w+ \1\n
// keep: (%\w+) = OpString "product"[\s\S]*(%\w+) = OpExtInst %void %\w+ DebugLocalVariable \1 [\s\S]*(%\w+) = OpIMul [\s\S]*DebugValue \2 \3\b
// keep: (%\w+) = OpPhi [\s\S]*DebugValue %\w+ \1\b
// count: 0 OpFunctionCall
// never: OpVariable \S+ Function
#version 450
layout(binding = 0) buffer Data { uint value; };
uint triple(uint n) { uint product = n * 3u; return product; }
void main() {
    uint sum = 1u;
    for (uint i = 0u; i < (value & 7u); ++i) sum += triple(i);
    value = sum;
}
