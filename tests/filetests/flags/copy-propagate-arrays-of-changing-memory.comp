// A copy of what is then overwritten must stay a copy.
// flags: --copy-propagate-arrays
// check: %saved = OpVariable
#version 450
layout(binding = 0) buffer Data { uint values[4]; uint at; uint result; };
void main() { uint saved[4] = values; values[at & 3u] += 1u; result = saved[at & 3u]; }
