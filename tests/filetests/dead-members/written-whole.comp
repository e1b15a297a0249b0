// The host sees every member of a struct that is stored in a buffer.
// flags: -O2 --pass opt-levels/dead-members
// keep: = OpTypeStruct %uint %uint %uint
// never: "unread"
#version 450
struct Triple { uint a; uint b; uint c; };
layout(binding = 0) buffer Data { uint unread; uint seed; Triple result; };
void main() { result = Triple(seed, 2u, seed + 3u); }
