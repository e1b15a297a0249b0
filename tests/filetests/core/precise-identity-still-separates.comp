// A NoContraction operation "cannot be combined with another instruction to form a single operation", so the sum
// must see the rounded product. If the precise multiplication by one goes, the product or the sum needs the
// decoration, or a driver may fuse them.
// env: vulkan1.1
// flags: -O2
// keep: NoContraction
#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Io { float a, b, c, result; };

float product(float x, float y) { return x * y; }
float scaled(float x, float scale) { precise float rounded = x * scale; return rounded; }

void main() {
    result = scaled(product(a, b), 1.0) + c;
}
