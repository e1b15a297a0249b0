// Indices that are in range give what they gave.
// flags: --graphics-robust-access
// count: 1 OpArrayLength
// check: UMin {{%\w+}} %uint_3
// check: UMin {{%\w+}} %int_2
#version 450
layout(binding = 0) buffer Data { uint at; uvec3 fixed_part[4]; uint rest[]; };
void main() { uint value = fixed_part[at & 3u][int(at & 1u)]; rest[at & 15u] = value + 1u; }
