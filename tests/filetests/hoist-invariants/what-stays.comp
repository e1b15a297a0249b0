// Loads stay with the stores, barriers, atomics and calls that may change them. A division stays in a loop
// that may not run, and so does a volatile load.
// flags: --pass opt-levels/ssa --pass opt-levels/hoist-invariants
// run: interpreter
// check: OpLoopMerge
// check: OpLoad
// check: OpStore
// check: OpLoopMerge
// check: OpLoad
// check: OpControlBarrier
// check: OpLoopMerge
// check: OpLoad
// check: OpAtomicIAdd
// check: OpLoopMerge
// check: OpLoad
// check: OpFunctionCall
// check: OpLoopMerge
// check: OpUDiv
// check: OpIAdd
// check: OpLoopMerge
// check: OpLoad
// check: OpReturn
#version 450
layout(local_size_x = 4) in;
layout(binding = 0) buffer Data { uint data[]; };
layout(binding = 1) volatile buffer Clock { uint ticks; };
shared uint tile;

void bump() { tile += 1u; }

void main() {
    uint sum = 0u, n = data[9];
    for (uint i = 0u; i < 6u; i++) data[i] = data[3] + 1u;
    for (uint i = 0u; i < 6u; i++) { sum += tile; barrier(); }
    for (uint i = 0u; i < 6u; i++) { sum += tile; atomicAdd(tile, 1u); }
    for (uint i = 0u; i < 6u; i++) { sum += tile; bump(); }
    for (uint i = 0u; i < n; i++) sum += 100u / n;
    for (uint i = 0u; i < 6u; i++) sum += ticks;
    data[0] = sum;
}
