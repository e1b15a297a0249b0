// Narrow integers wrap, compare, divide and shift as they did.
// flags: -O2 --family vulkan-core
// never: OpCapability \w*(8|16)|OpType(Int|Float) (8|16)\b
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 16) in;
layout(binding = 0) buffer Out { ivec4 result[]; };
layout(binding = 1) readonly buffer In { i8vec4 bytes[32]; i16vec4 shorts[32]; };
int16_t twice(inout int16_t value) { value += value; return -value; }
void main() {
    uint id = gl_GlobalInvocationID.x, at = id * 16u;
    i8vec4 a = bytes[id], b = bytes[id + 16u];
    i16vec4 c = shorts[id], d = shorts[id + 16u];
    i8vec4 divisor = (b & int8_t(-126)) | int8_t(2);
    result[at++] = ivec4(a * b - ~a);
    result[at++] = ivec4(a / divisor) + ivec4(u8vec4(a) % u8vec4(divisor));
    result[at++] = ivec4(a >> (b & int8_t(7))) + ivec4(u8vec4(a) >> 3) + ivec4(c << (d & int16_t(15)));
    result[at++] = ivec4(lessThan(a, b)) + 2 * ivec4(greaterThan(u16vec4(c), u16vec4(d)));
    result[at++] = ivec4(min(c, d)) + ivec4(max(u16vec4(c), u16vec4(d))) + ivec4(abs(a)) + ivec4(sign(c));
    result[at++] = ivec4(i16vec4(a) ^ c) + ivec4(u16vec4(u8vec4(b))) + ivec4(i8vec4(d));
    result[at++] = ivec4(vec4(c) * 0.5) + ivec4(i16vec4(vec4(a) * 3.25));
    result[at++] = ivec4(pack32(a), pack16(b.xy), unpack8(c.x).y, unpack16(pack32(b)).y);
    int16_t sum = c.x;
    for (uint8_t i = uint8_t(250); i != uint8_t(3); i++) sum += twice(c.y) + d[i & uint8_t(3)];
    result[at++] = ivec4(sum, c.y, clamp(a.x, int8_t(-9), int8_t(9)), 0);
}
