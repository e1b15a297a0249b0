// Loops, switches and stores that nothing needs go. A break that steers a needed loop stays, as does an atomic.
// flags: --pass opt-levels/dead-code
// count: 1 OpLoopMerge
// count: 0 OpSwitch
// count: 0 OpIMul
// count: 1 OpIEqual
// count: 1 OpAtomicIAdd
#version 450
layout(binding = 0) buffer Data { uint data[]; };

void main() {
    uint unused = data[0];
    for (uint i = 0u; i < 5u; i++) unused *= 3u;
    switch (data[1]) { case 1u: unused *= 5u; break; default: unused *= 7u; }
    for (uint i = 0u; i < 5u; i++) {
        if (data[i] == 2u) break;
        unused *= atomicAdd(data[8], 1u);
    }
}
