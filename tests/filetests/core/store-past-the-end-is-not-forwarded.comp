// Under robust access a store past the end is discarded, and the load gives zero. The second load is the first.
// check: OpStore {{%\w+}} %uint_5
// check: [[seen:%\w+]] = OpLoad %uint
// not: OpLoad
// check: OpIAdd %uint [[seen]] [[seen]]
#version 450
layout(binding = 0) buffer Data { uint at; uint words[]; };
void main() {
    uint i = at & 255u;
    words[i] = 5u;
    at = words[i] + words[i];
}
