// Two copies of a constant table become one variable with an initializer. A table that is written keeps its stores.
// count: 1 OpVariable {{%\w+}} Function %
// count: 1 OpStore %written
// input: 0 1 2
// expect: 0 50 9
// flags: --pass opt-levels/constant-tables
#version 450
layout(binding = 0) buffer Data { uint a, b; };
const uint table[4] = uint[](10u, 20u, 30u, 40u);
void main() {
    uint written[4] = table;
    written[a & 3u] = 9u;
    a = table[a & 3u] + table[b & 3u];
    b = written[1];
}
