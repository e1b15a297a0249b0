// naga and others read a shift, a division and a conversion by the types of their operands, so these casts stay.
// count: 2 OpBitcast
#version 450
layout(binding = 0) buffer Data { int signed_; uint unsigned_; float converted; int quotient; };
void main() {
    converted = float(int(unsigned_));
    quotient = int(unsigned_) / 3;
    unsigned_ = uint(signed_) >> 2u;
}
