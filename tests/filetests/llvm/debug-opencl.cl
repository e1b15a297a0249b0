// import: all
// compile: -cl-std=clc++ -g
// keep: "OpenCL.DebugInfo.100"
// keep: DebugCompilationUnit
// keep: DebugTypeComposite
// keep: DebugLocalVariable
// keep: DebugLexicalBlock
// keep: DebugScope
// keep: Debug(Value|Declare)
// keep: OpString "Count"
// input: 1 3 4 5
// expect: 0 58
namespace shapes {
enum class Kind : uchar { Flat, Round = 5 };
struct Base { int id; };
template <typename T> struct Node : Base {
    T values[2][3];
    const volatile Node *next;
    int4 lanes;
    float8 many;
    Kind kind;
    T square(const T &x) const { return x * x; }
};
} // namespace shapes
typedef union { int whole; char bytes[4]; } Word;
typedef int Count;
global Count calls = 3;

kernel void k(global int *__restrict out, global const int *in) {
    shapes::Node<int> node;
    Word sum = {calls};
    node.kind = shapes::Kind::Round;
    for (Count i = 0; i < 3; i++) {
        int value = in[i];
        sum.whole += node.square(value);
    }
    *out = sum.whole + int(node.kind);
}
