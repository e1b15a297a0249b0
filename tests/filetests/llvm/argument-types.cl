// import: 15-O2 19-O2
// flags: -O2 --preserve-ocl-kernel-arg-type-metadata-through-string
// keep: OpString "kernel_arg_type.scale.float\*,real\*,uint,"
// keep: OpString "kernel_arg_type_qual.scale.,const,,"
// keep: LinkageAttributes "scale" Export
typedef float real;
kernel void scale(global float *out, global const real *in, uint n) { *out = in[n & 3]; }
