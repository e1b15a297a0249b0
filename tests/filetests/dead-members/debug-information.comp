// Debug information keeps no member alive, and no longer describes a variable whose members have moved.
// compile: -gVS
// flags: -O2 --pass opt-levels/dead-members
// keep: %Data = OpTypeStruct %uint\n
// never: DebugGlobalVariable .*%data\b
#version 450
layout(binding = 0) buffer Data { uint unread; uint value; } data;
void main() { data.value += 1u; }
