// C++ for OpenCL has templates, references, constructors, and mangled names that are no builtins.
// import: 15-O0 19-O0
// compile: -cl-std=clc++2021
// flags: -O2
// run: interpreter
// keep: LinkageAttributes "_Z5startv" Import
// keep: OpExecutionMode %\w+ Initializer
struct Counter {
    int count;
    Counter(int start) : count(start) {}
    template <typename T> void add(const T &step) { count += max(step, T(1)); }
};
int start();
Counter shared(start());

kernel void count(global int *out) {
    shared.add(out[1]);
    out[0] = shared.count;
}
