// An overload that OpenCL C lacks is the user's, and another module may define it. So is any that has a body.
// import: all
// flags: -O0
// run: interpreter
// count: 9 " Import
// never: OpExtInst|OpDot|OpAtomic|OpAny|OpConvertFToS|BuiltIn
#define OVERLOAD __attribute__((overloadable))
struct fixed { int bits; };
OVERLOAD int min(int, uint);
OVERLOAD int sqrt(int);
OVERLOAD float4 pow(float4, float);
OVERLOAD float dot(float8, float8);
OVERLOAD int any(uint4);
OVERLOAD float atomic_add(volatile global float *, float);
OVERLOAD int atomic_load(volatile global int *);
OVERLOAD int convert_int(global struct fixed *);
OVERLOAD size_t get_global_id(long);
OVERLOAD float2 cross(float2 a, float2 b) { return a * b; }

kernel void k(global int *i, global float *f, global float8 *v, global struct fixed *x) {
    i[0] = min(i[1], (uint)i[2]) + sqrt(i[3]) + any((uint4)i[4]) + atomic_load(i) + convert_int(x);
    f[get_global_id(1L)] = pow(v->lo, f[0]).x + dot(v[0], v[1]) + atomic_add(f, 1.0f) + cross(v->s01, v->s23).x;
}
