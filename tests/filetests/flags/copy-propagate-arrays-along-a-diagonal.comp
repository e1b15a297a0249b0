// Each element comes from another row, so no one row is the source.
// flags: --ssa-rewrite --copy-propagate-arrays
// check: %diagonal = OpVariable
#version 450
layout(binding = 0) buffer Data { float results[4]; };
layout(binding = 1) uniform Table { float cells[4][4]; };
void main() {
    float diagonal[4];
    for (int i = 0; i < 4; i++) { diagonal[i] = cells[i][i]; results[i] = diagonal[i / 2]; }
}
