// Both sides of an OpCopyLogical must keep the same members.
// env: vulkan1.2
// flags: --pass opt-levels/dead-members
// keep: OpCopyLogical
// never: "unread"
#version 450
struct Pair { uint a; uint b; };
layout(binding = 0) buffer Data { uint unread; Pair pair; uint result; };
void main() { Pair copy = pair; result = copy.b; }
