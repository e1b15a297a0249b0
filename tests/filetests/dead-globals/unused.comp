// Unused variables and types go. The work-group size is used only by its decoration, and stays.
// never: unused_|OpTypeFloat|SpecId 0
// check: SpecId 1
// check: BuiltIn WorkgroupSize
// flags: --pass opt-levels/dead-globals
#version 450
layout(local_size_x_id = 1) in;
layout(constant_id = 0) const uint unused_option = 5u;
layout(binding = 0) buffer Data { uint n; } used;
layout(binding = 1) buffer Other { uint n; } unused_buffer;
shared float unused_shared;
void main() { used.n = 1u; }
