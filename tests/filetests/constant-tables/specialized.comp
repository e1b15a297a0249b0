// A table of specialization constants is no constant.
// unchanged:
// flags: --pass opt-levels/constant-tables
#version 450
layout(constant_id = 0) const uint first = 10u;
layout(binding = 0) buffer Data { uint a; };
void main() {
    uint table[2] = uint[](first, 20u);
    a = table[a & 1u];
}
