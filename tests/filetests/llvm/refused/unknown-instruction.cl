// import: all
// compile: -cl-std=CL2.0 -g
// error: in function `vote`
// error: the builtin `__spirv_Novelty` is not translated
// error: unknown-instruction.cl:7
__attribute__((overloadable)) int __spirv_Novelty(void);
kernel void vote(global int *out) { *out = __spirv_Novelty(); }
