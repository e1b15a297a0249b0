// A kernel's debug set is not a NonSemantic one, yet it goes too.
// compile: -g
// flags: --strip-debug
// never: Debug|OpLine|OpName|OpString
kernel void twice(global int *data) {
    int value = data[get_global_id(0)];
    data[get_global_id(0)] = value * 2;
}
