// Each vertex gets the outputs as they are when it is emitted, so no store before a call that emits may go.
// count: 0 OpFunctionCall
#version 450
layout(triangles) in;
layout(triangle_strip, max_vertices = 3) out;
layout(location = 0) out float shade;
void emit(int corner) { gl_Position = gl_in[corner].gl_Position; EmitVertex(); }
void main() {
    for (int corner = 0; corner < 3; ++corner) { shade = 0.5; emit(corner); }
    EndPrimitive();
}
