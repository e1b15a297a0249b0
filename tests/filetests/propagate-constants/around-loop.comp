// The branch that would change the factor is never taken, so it is 3 after the loop; the counter varies.
// check: OpIMul %uint {{%\d+}} %uint_3
// count: 1 OpPhi
// input: 0 5
// expect: 0 15
// flags: --pass opt-levels/ssa --pass opt-levels/propagate-constants
#version 450
layout(binding = 0) buffer Data { uint n; };
void main() {
    uint factor = 3u, i = 0u;
    for (; i < n; i++)
        if (factor != 3u) factor = 4u;
    n = i * factor;
}
