// import: all
// compile: -cl-std=CL2.0
// error: in function `drain`
kernel void drain(read_only pipe int in, global int *out) { read_pipe(in, out); }
