// An unused output stays, and so does an input that makes the shader run for each sample.
// check: %per_sample = OpVariable
// keep: %unwritten = OpVariable
// never: %unread
// flags: --pass opt-levels/dead-globals
// run: no
#version 450
layout(location = 0) sample in float per_sample;
layout(location = 1) in float unread;
layout(location = 0) out float unwritten;
void main() {}
