// Returns from a loop and a switch become one.
// flags: --merge-return
// count: 1 OpReturnValue
// count: 1 OpFunctionCall
#version 450
layout(local_size_x = 4) in;
layout(binding = 0) buffer Data { uint data[64]; };

uint find(uint wanted) {
    for (uint i = 8u; i < 16u; i++) {
        switch (data[i] & 3u) { case 0u: return i; case 1u: break; default: if (i == wanted) return 99u; }
    }
    return 0u;
}
void main() { data[gl_LocalInvocationIndex] = find(gl_LocalInvocationIndex + 9u); }
