// An array is copied from a storage buffer, which is then overwritten before the copy is indexed.
// The old values must be read, so this copy may not be replaced by its source.
// env: vulkan1.2
// flags: -O
#version 450
layout(local_size_x = 16) in;
struct Row { uint cells[8]; };
layout(set = 0, binding = 0) buffer Rows { Row rows[]; };

void main() {
    uint id = gl_GlobalInvocationID.x;
    Row old = rows[id];
    for (uint i = 0u; i < 8u; ++i) rows[id].cells[i] = old.cells[(i + id) & 7u] + 1u;
}
