// A kernel loses its calls and the variables that hold pointers, and keeps its other variables.
// flags: --pipeline gpu-O0
// never: OpVariable %_ptr_Function__ptr_CrossWorkgroup
// keep: OpVariable %_ptr_Function_uint
static uint twice(global uint *from) { return *from * 2; }
kernel void scale(global uint *data) {
    uint result = twice(data + get_global_id(0));
    data[get_global_id(0)] = result;
}
