// An array that is filled with constants one by one gets an initializer. One that is written again does not.
// count: 1 OpVariable {{%\w+}} Function {{%\w+}}
// count: 2 OpVariable {{%\w+}} Function
#version 450
layout(binding = 0) buffer Data { uint at, first, second; };
void main() {
    uint fixed_[3], changed[3];
    fixed_[0] = 4u; fixed_[1] = 9u; fixed_[2] = 2u;
    changed[0] = 4u; changed[1] = 9u; changed[2] = 2u;
    first = fixed_[at % 3u] + changed[at % 3u];
    changed[1] = 5u;
    second = changed[at % 3u];
}
