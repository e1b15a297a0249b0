// Later passes see through the folded vector and the work-group's size.
// flags: --set-spec-const-default-value "0:2 1:5" --freeze-spec-const --fold-spec-const-op-composite -O2
// never: OpSpecConstant|OpIMul|OpCompositeExtract
// check: BuiltIn WorkgroupSize
// check: OpStore {{%\w+}} %uint_12
// expect: 0 12
#version 450
layout(local_size_x = 2, local_size_x_id = 0) in;
layout(constant_id = 1) const uint base = 5u;
layout(binding = 0) buffer Data { uint value; };
void main() {
    uvec2 pair = uvec2(base, base + 1u);
    uvec3 size = gl_WorkGroupSize;
    value = pair.y * size.x;
}
