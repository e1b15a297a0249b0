// What only dead code needed goes. What an operand, a decoration, a type or an extended instruction needs stays.
// flags: -O2 --pass opt-levels/trim-capabilities
// never: OpCapability (Float64|ImageQuery|DerivativeControl)
// keep: OpCapability InterpolationFunction
// keep: OpCapability ImageGatherExtended
// keep: OpCapability StorageImageWriteWithoutFormat
// keep: OpCapability ShaderNonUniform
// keep: OpCapability SampledImageArrayNonUniformIndexing
// keep: OpExtension "SPV_EXT_descriptor_indexing"
#version 450
#extension GL_EXT_nonuniform_qualifier : require
layout(binding = 0) uniform sampler2D textures[];
layout(binding = 1) uniform writeonly image2D target;
layout(location = 0) in vec2 uv;
layout(location = 1) flat in ivec2 at;
void main() {
    double unused = double(dFdxFine(uv.x)) * double(textureSize(textures[0], 0).x);
    imageStore(target, at, textureGatherOffset(textures[nonuniformEXT(at.x)], interpolateAtCentroid(uv), at));
}
