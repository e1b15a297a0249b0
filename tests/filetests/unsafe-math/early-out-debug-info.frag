// Debug information follows the values into the phis, and names nothing that only one arm computes.
// compile: -gVS
// flags: -O2 --unsafe-math
// check: OpFOrdEqual
// check: OpSelectionMerge
// check: OpPhi
// check: DebugValue
#version 450
layout(location = 0) in vec3 normal;
layout(location = 1) in vec3 light;
layout(location = 0) out vec3 colour;

void main() {
    float facing = max(dot(normal, light), 0.0);
    vec3 wave = sin(light) * cos(normal);
    vec3 lit = facing * wave;
    vec3 tinted = lit * exp(wave) * normal;
    vec3 shaded = tinted * sqrt(light);
    colour = shaded + light;
}
