// import: 19-O0
// env: spv1.4
// flags: -O0
// keep: OpMemberDecorate %\w+ 1 UserSemantic "first"
// keep: OpMemberDecorate %\w+ 1 UserSemantic "second"
// keep: OpDecorate %k_body UserSemantic "whole"
// run: no
struct Pair { int plain, marked __attribute__((annotate("first"), annotate("second"))); };
__attribute__((annotate("whole"))) kernel void k(global struct Pair *pair) { pair->marked = 1; }
