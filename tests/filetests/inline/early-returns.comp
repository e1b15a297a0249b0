// Returns from selections, switches and loops, called from a loop's test and its continue construct.
// flags: --pass opt-levels/inline
// keep: (?s)%main = OpFunction(?:(?!OpFunctionCall).)*?OpFunctionEnd
#version 450
layout(binding = 0) buffer Data { uint data[]; };

uint pick(uint n) {
    if (n > 6u) return 1u;
    switch (n) { case 2u: return 2u; case 3u: n += 1u; }
    for (uint i = 0u; i < 3u; i++)
        for (uint j = 0u; j < 3u; j++)
            if (i * j == n) return i + 1u;
    return 3u;
}

void main() {
    for (uint i = 0u; i < 4u + pick(data[0]); i += pick(i)) data[i + 1u] += pick(data[i + 1u]);
}
