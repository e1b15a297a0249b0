// A struct with a table in it is loaded from a read-only storage buffer into a local, and the table is indexed at run time.
// The one entry is read from the buffer: no local copy of the table is made.
// env: vulkan1.2
// flags: -O
// never: OpVariable %\w+ (Function|Private)
// never: OpLoad %(_arr|Curve|_struct)
#version 450
layout(local_size_x = 16) in;
struct Curve { float gain; float knots[48]; };
layout(set = 0, binding = 0) writeonly buffer Out { float result[]; };
layout(set = 0, binding = 1) readonly buffer In { Curve curves[4]; };

void main() {
    uint id = gl_GlobalInvocationID.x;
    Curve curve = curves[id & 3u];
    result[id] = curve.knots[id % 48u] * curve.gain;
}
