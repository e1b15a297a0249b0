// The extension goes with the mode.
// flags: --modify-maximal-reconvergence=remove
// run: no
// never: MaximallyReconverges|SPV_KHR_maximal
#version 450
#extension GL_EXT_maximal_reconvergence : require
layout(local_size_x = 4) in;
layout(binding = 0) buffer Data { uint data[64]; };
void main() [[maximally_reconverges]] { data[0] = 1u; }
