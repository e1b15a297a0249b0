// Two buffers may be one, so a copy stays if a write can come before any read of it: in an earlier round, or in an arm.
// env: vulkan1.2
// count: 2 OpVariable {{%\w+}} Function
#version 450
struct Row { uint cells[4]; };
layout(binding = 0) buffer In { Row rows[2]; uint at; };
void main() {
    uint start = at;
    Row looped = rows[0];
    for (uint i = 0u; i < (start & 3u); i++) rows[0].cells[i] = looped.cells[(i + 3u) & 3u] + 1u;
    Row joined = rows[1];
    if (start > 2u) rows[1].cells[start & 3u] = 7u;
    at = joined.cells[start & 3u];
}
