// count: 0 OpFunctionCall
#version 450
layout(triangles) in;
vec4 weighted(int corner) { return gl_TessCoord[corner] * gl_in[corner].gl_Position; }
void main() { gl_Position = weighted(0) + weighted(1) + weighted(2); }
