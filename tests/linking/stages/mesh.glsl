// Outputs for each vertex and for each primitive.
#stage task
#extension GL_EXT_mesh_shader : require
taskPayloadSharedEXT float shift;
void main() { shift = float(gl_WorkGroupID.x) * 0.3; EmitMeshTasksEXT(1, 1, 1); }
#stage mesh
#extension GL_EXT_mesh_shader : require
layout(local_size_x = 3) in;
layout(triangles, max_vertices = 3, max_primitives = 1) out;
taskPayloadSharedEXT float shift;
layout(location = 0) out vec2 uv[];
layout(location = 1) out float heat[];
layout(location = 2) out vec4 unread[];
layout(location = 3) perprimitiveEXT out float first[];
layout(location = 4) perprimitiveEXT out vec2 second[];
layout(location = 5) out float constant[];
void main() {
    uint i = gl_LocalInvocationIndex;
    SetMeshOutputsEXT(3, 1);
    vec2 corner = vec2(i & 1, i >> 1);
    gl_MeshVerticesEXT[i].gl_Position = vec4(corner * 1.2 - 1.0 + shift, 0.5, 1.0);
    uv[i] = corner;
    heat[i] = shift + float(i);
    unread[i] = vec4(shift);
    constant[i] = 2.0;
    if (i == 0) {
        gl_PrimitiveTriangleIndicesEXT[0] = uvec3(0, 1, 2);
        first[0] = shift * 5.0;
        second[0] = vec2(shift * 7.0, 1.0 - shift);
    }
}
#stage frag
#extension GL_EXT_mesh_shader : require
layout(location = 0) in vec2 uv;
layout(location = 1) in float heat;
layout(location = 3) perprimitiveEXT in float first;
layout(location = 4) perprimitiveEXT in vec2 second;
layout(location = 5) in float constant;
layout(location = 0) out vec4 colour;
void main() { colour = vec4(uv * constant, heat + first, second.x - second.y); }
