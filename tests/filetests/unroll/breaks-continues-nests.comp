// Marked loops unroll, with breaks, continues, nests, float counters and shifts. One construct stays, never
// repeating, as the target of the breaks.
// flags: --pass opt-levels/ssa --pass opt-levels/unroll
// count: 1 OpLoopMerge
// keep: (?s)(?:OpIEqual.*?){4}
#version 450
#extension GL_EXT_control_flow_attributes : require
layout(binding = 0) buffer Data { uint data[]; };

void main() {
    uint sum = 0u, last;
    [[unroll]] for (last = 0u; last < 4u; last++) {
        if (data[last] == 3u) break;
        if (data[last] > 5u) { if (sum > 1u) continue; sum += 7u; }
        sum += data[last];
    }
    [[unroll]] for (uint i = 0u; i < 3u; i++)
        [[unroll]] for (uint j = 0u; j < i; j++) sum = sum * 3u + data[i + j];
    [[unroll]] for (float f = 0.0; f < 1.0; f += 0.25) sum += uint(f * 8.0);
    [[unroll]] for (uint bit = 8u; bit != 0u; bit >>= 1) sum ^= sum * bit;
    data[8] = sum;
    data[9] = last;
}
