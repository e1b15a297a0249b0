// Scalars and vectors are guarded, and other divisors give what they gave.
// flags: -O2 --pass example-c/guard-division:divisor=3
// check: [[scalar:%\w+]] = OpSelect %uint {{%\w+}} %uint_3
// next: OpUDiv %uint {{%\w+}} [[scalar]]
// check: [[vector:%\w+]] = OpSelect %v2uint
// next: OpUMod %v2uint {{%\w+}} [[vector]]
// input: 0 42 6 17 23 5 7
// expect: 0 7 6 2 2
#version 450
layout(binding = 0) buffer Data { uint a, b; uvec2 c, d; };
void main() {
    a /= b;
    c %= d;
}
