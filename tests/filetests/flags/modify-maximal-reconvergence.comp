// Adding it twice leaves it once.
// flags: --modify-maximal-reconvergence=add --modify-maximal-reconvergence=remove --modify-maximal-reconvergence=add --modify-maximal-reconvergence=add
// run: no
// count: 1 MaximallyReconvergesKHR
#version 450
layout(local_size_x = 4) in;
layout(binding = 0) buffer Data { uint data[64]; };
void main() { data[0] = 1u; }
