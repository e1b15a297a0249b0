// The source may be read only where the guard holds.
// flags: --ssa-rewrite --copy-propagate-arrays
// run: no
// check: %row = OpVariable
#version 450
layout(binding = 1) uniform Table { float cells[4][4]; uint at; };
layout(local_size_x = 1) in;
shared float result;
void main() {
    float row[4];
    uint wanted = at;
    if (wanted < 4u) row = cells[wanted];
    float cell = row[gl_WorkGroupID.x & 3u];
    result = wanted < 4u ? cell : 0.0;
}
