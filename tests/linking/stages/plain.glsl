// Unread lanes and members, a constant, a duplicate, and three ways to interpolate.
#stage vert
layout(location = 0) in vec4 position;
layout(location = 1) in vec4 tint;
layout(binding = 0) uniform Camera { mat4 view; };
layout(binding = 1) uniform Wind { vec4 wind; };
layout(location = 0) out vec4 colour;
layout(location = 1) out vec2 uv;
layout(location = 2) out vec2 same_uv;
layout(location = 3) out vec3 sway;
layout(location = 4) out vec2 scale;
layout(location = 5) flat out int kind;
layout(location = 6) noperspective out float depth;
layout(location = 7) out Block { vec3 normal; float unread; mat2 basis; } block;
layout(location = 11) flat out int other_kind;
void main() {
    gl_Position = view * position;
    gl_PointSize = 2.0;
    colour = vec4(tint.rgb, sin(tint.r));
    uv = position.xy;
    same_uv = position.xy;
    sway = sin(wind.xyz);
    scale = vec2(0.5, 3.0);
    kind = gl_VertexIndex;
    other_kind = gl_VertexIndex * 3;
    depth = position.z;
    block.normal = tint.zyx * 2.0;
    block.unread = sin(tint.g);
    block.basis = mat2(0.0);
    if (position.x > 0.0) block.normal.y = 0.25;
}
#stage frag
layout(location = 0) in vec4 colour;
layout(location = 1) in vec2 uv;
layout(location = 2) in vec2 same_uv;
layout(location = 3) in vec3 sway;
layout(location = 4) in vec2 scale;
layout(location = 5) flat in int kind;
layout(location = 6) noperspective in float depth;
layout(location = 7) in Block { vec3 normal; float unread; mat2 basis; } block;
layout(location = 11) flat in int other_kind;
layout(binding = 2) uniform sampler2D map;
layout(location = 0) out vec4 first;
layout(location = 1) out vec4 second;
void main() {
    first = vec4((colour * 2.0).rgb + texture(map, uv).rgb, depth + block.basis[1].x);
    second = vec4(block.normal + vec3(same_uv * scale, 0.0), kind + 100 * other_kind);
}
