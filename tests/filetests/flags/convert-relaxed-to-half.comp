// Values stay half through a loop, and a matrix is converted column by column.
// flags: --ssa-rewrite --relax-float-ops --convert-relaxed-to-half --option adapt/relaxed-to-half:always=true
// run: no
// check: OpCapability Float16
// check: OpPhi %v2half
// check: OpMatrixTimesVector %v2half
// count: 0 RelaxedPrecision
#version 450
layout(binding = 0) buffer Data { mat2 turn; vec2 point; };
void main() { vec2 moved = point; for (int i = 0; i < 2 && moved.x < 4.0; i++) moved = turn * (turn * moved * moved + moved) * moved; point = moved; }
