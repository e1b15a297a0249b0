// A dead value and a constant cross all five stages. The control stage reads back what its neighbours wrote.
#stage vert
layout(location = 0) in vec4 position;
layout(location = 0) out vec2 place;
layout(location = 1) out float dead;
layout(location = 2) out float constant;
layout(location = 3) out vec2 shade;
void main() { place = position.xy; dead = sin(position.x); constant = 0.75; shade = position.zx + 1.0; }
#stage tesc
layout(vertices = 3) out;
layout(location = 0) in vec2 place[];
layout(location = 1) in float dead[];
layout(location = 2) in float constant[];
layout(location = 3) in vec2 shade[];
layout(location = 0) out vec2 out_place[];
layout(location = 1) out float out_dead[];
layout(location = 2) out float out_constant[];
layout(location = 3) out vec2 out_shade[];
layout(location = 4) out float shared_only[];
layout(location = 5) patch out vec2 centre;
void main() {
    out_place[gl_InvocationID] = place[gl_InvocationID];
    out_dead[gl_InvocationID] = dead[gl_InvocationID];
    out_constant[gl_InvocationID] = constant[gl_InvocationID] * 2.0;
    out_shade[gl_InvocationID] = shade[gl_InvocationID];
    shared_only[gl_InvocationID] = shade[gl_InvocationID].x * 3.0;
    barrier();
    if (gl_InvocationID == 0) {
        centre = vec2(shared_only[1] + shared_only[2], place[1].x);
        gl_TessLevelInner[0] = gl_TessLevelOuter[0] = gl_TessLevelOuter[1] = gl_TessLevelOuter[2] = 2.0;
    }
}
#stage tese
layout(triangles) in;
layout(location = 0) in vec2 place[];
layout(location = 1) in float dead[];
layout(location = 2) in float constant[];
layout(location = 3) in vec2 shade[];
layout(location = 5) patch in vec2 centre;
layout(location = 0) out vec2 out_shade;
layout(location = 1) out float out_dead;
layout(location = 2) out float out_constant;
layout(location = 3) out float out_centre;
#define MIX(v) (v[0] * gl_TessCoord.x + v[1] * gl_TessCoord.y + v[2] * gl_TessCoord.z)
void main() {
    gl_Position = vec4(MIX(place), 0.5, 1.0);
    out_shade = MIX(shade);
    out_dead = MIX(dead);
    out_constant = constant[1];
    out_centre = centre.x;
}
#stage geom
layout(triangles) in;
layout(triangle_strip, max_vertices = 3) out;
layout(location = 0) in vec2 shade[];
layout(location = 1) in float dead[];
layout(location = 2) in float constant[];
layout(location = 3) in float centre[];
layout(location = 0) out vec3 colour;
layout(location = 1) out float out_dead;
layout(location = 2) out float out_constant;
layout(location = 3) out float late;
void main() {
    for (int i = 0; i < 3; i++) {
        gl_Position = gl_in[i].gl_Position;
        colour = vec3(shade[i], centre[i]);
        out_dead = dead[i];
        out_constant = constant[i];
        late = shade[2 - i].x;
        EmitVertex();
    }
}
#stage frag
layout(location = 0) in vec3 colour;
layout(location = 2) in float constant;
layout(location = 3) in float late;
layout(location = 0) out vec4 result;
void main() { result = vec4(colour * constant, late); }
