// An inlined instruction keeps its own line, and what the host sees keeps its name.
// compile: -g
// check: OpMemberName %Data 0 "value"
// check: OpName %main "main"
// keep: OpLine %\w+ 10 \d+\n(?:(?!.*Op(?:Line|NoLine)\b).*\n)*.*OpIMul
// keep: OpLine %\w+ 13 \d+\n(?:(?!.*Op(?:Line|NoLine)\b).*\n)*.*OpIAdd
#version 450
layout(binding = 0) buffer Data { uint value; };
uint triple(uint n) {
    return n * 3u;
}
void main() {
    value = triple(value) + 1u;
}
