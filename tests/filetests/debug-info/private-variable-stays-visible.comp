// A global that becomes a value is still shown, as a local of the entry point.
// compile: -gVS
// keep: (%\w+) = OpString "total"[\s\S]*(%\w+) = OpExtInst %void %\w+ DebugLocalVariable \1 [\s\S]*(%\w+) = OpIMul [\s\S]*DebugValue \2 \3\b
// never: OpVariable \S+ Private
#version 450
layout(binding = 0) buffer Data { uint value; };
uint total;
void scale() { total = value * 3u; }
void main() { scale(); value = total + 1u; }
