// A uniform is loaded in the branch that uses it; a buffer, which may change, is not.
// flags: --ssa-rewrite --code-sink
// check: OpLoad %uint
// check: OpBranchConditional
// check: OpAccessChain %_ptr_Uniform_uint
// next: OpLoad
#version 450
layout(binding = 0) buffer Data { uint value; };
layout(binding = 1) uniform Settings { uint step_size; };
void main() { uint size = step_size, old = value; value = 3u; if (old < 4u) value = old + size; }
