// import: all
// compile: -cl-std=CL2.0 -g
// error: in function `vote`
// error: the builtin `sub_group_elect` is not translated
// error: vendor-builtin.cl:6
kernel void vote(global int *out) { *out = sub_group_elect(); }
