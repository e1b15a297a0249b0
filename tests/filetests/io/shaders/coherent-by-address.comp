// The words behind an address stay coherent and volatile, as the members were.
// flags: -O2 --family vulkan-core
// env: vulkan1.2
// run: interpreter
// check: OpMemberDecorate [[block:%\w+]] 0 Coherent
// check: OpMemberDecorate [[block]] 0 Volatile
// check: [[address:%\w+]] = OpTypePointer PhysicalStorageBuffer [[block]]
// check: [[cell:%\w+]] = OpBitcast [[address]]
// check: [[word:%\w+]] = OpAccessChain {{%\w+}} [[cell]]
// check: OpLoad %uint [[word]] Volatile
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_buffer_reference : require
layout(buffer_reference) coherent volatile buffer Mailbox { uint ready; uint16_t message; };
layout(binding = 0) buffer Data { Mailbox mailbox; uint result; };
void main() {
    while (mailbox.ready == 0u) {}
    result = mailbox.message;
}
