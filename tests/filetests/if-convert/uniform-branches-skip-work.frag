// A GPU skips the arm that no invocation takes, so the branch on a uniform stays. The other one becomes a select.
// count: 1 OpBranchConditional
// count: 1 OpSelect {{.*}}
// check: [[wanted:%\w+]] = OpFOrdGreaterThan %bool {{%\w+}} %float_7
// check: OpBranchConditional [[wanted]]
#version 450
layout(binding = 0) uniform Settings { float level; };
layout(location = 0) in vec3 tint;
layout(location = 0) out vec3 colour;
void main() {
    vec3 c = tint;
    if (level > 7.0) c = c * c + 1.0;
    if (c.x > 3.0) c = c * c + 2.0;
    colour = c;
}
