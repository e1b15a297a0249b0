// Transform feedback, a run-time index, per-sample shading and interpolation at an offset.
#stage vert
layout(location = 0) in vec4 position;
layout(location = 0, xfb_buffer = 0, xfb_offset = 0) out vec2 captured;
layout(location = 1) out float table[2];
layout(location = 3) out float sampled;
layout(location = 4) out vec2 nudged;
layout(location = 5) flat out double unread;
layout(location = 6, component = 1) out float low;
layout(location = 6, component = 2) out float high;
layout(location = 7) out float last;
layout(location = 8) flat out uint index;
void main() {
    gl_Position = position;
    captured = position.xy;
    table = float[2](position.x, position.z);
    sampled = 1.0;
    nudged = position.yx;
    unread = position.x;
    low = position.x * 2.0;
    high = position.y * 3.0;
    last = position.z * 4.0;
    index = gl_VertexIndex & 1;
}
#stage frag
layout(location = 1) in float table[2];
layout(location = 3) sample in float sampled;
layout(location = 4) in vec2 nudged;
layout(location = 6, component = 1) in float low;
layout(location = 6, component = 2) in float high;
layout(location = 7) in float last;
layout(location = 8) flat in uint index;
layout(location = 0) out vec4 colour;
void main() {
    colour = vec4(table[index] + sampled, interpolateAtOffset(nudged, vec2(0.25)), low + high * last);
}
