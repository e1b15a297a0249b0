// The same element is addressed inside a loop and after it. Translators with scoped expressions, such as naga,
// cannot read a pointer that is made in a loop and used outside, so the store after the loop makes its own.
// env: vulkan1.1
// flags: -O
// never: (%\w+) = OpAccessChain [\s\S]*OpLabel[\s\S]*Op(Store|Load %\w+) \1\b
#version 450
layout(local_size_x = 16) in;
layout(set = 0, binding = 0) buffer Slots { uint slots[]; };

void main() {
    uint base = gl_GlobalInvocationID.x * 4u, at = 0u;
    while (true) {
        if (slots[base + at] < 3u || at == 3u) break;
        at += 1u;
    }
    slots[base + at] = at;
}
