// A module that needs no legalising keeps its variables, arithmetic, branches, bindings and interface.
// flags: --pipeline gpu-O0
// unchanged:
// keep: OpEntryPoint .*%unused_input
// keep: OpDecorate %unused_texture Binding 1
// keep: OpDecorate %unused_constant SpecId 0
// run: no
#version 450
layout(binding = 0) uniform sampler2D used_texture;
layout(binding = 1) uniform sampler2D unused_texture;
layout(constant_id = 0) const int unused_constant = 1;
layout(location = 0) in vec2 uv;
layout(location = 1) in vec2 unused_input;
layout(location = 0) out vec4 colour;
float scale = 2.0;
void main() {
    vec4 parts[2] = vec4[](vec4(0), texture(used_texture, uv));
    bool always = true;
    for (int i = 0; i < 2; i++) {
        if (always) colour += parts[i] * scale * 1.0;
    }
}
