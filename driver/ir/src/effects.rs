//! What each instruction does besides computing its result. Anything not listed gets the worst.

use spvforge_abi::flag::{CONVERGENT, DEBUG, GUARDED, READS, TERMINATOR, WEAK, WRITES};
use spvforge_grammar::{ExtSet, Glsl, MemoryAccess, Op, OpClass, OpenCl};

const FIRST_EXTENSION_OPCODE: u16 = 4096;

const PURE: u32 = 0;
pub(crate) const WORST: u32 = READS | WRITES | CONVERGENT | GUARDED;
pub(crate) const MASK: u32 = WORST | TERMINATOR | DEBUG | WEAK;

#[inline]
pub(crate) fn of_core(op: Op, literals: &[u32]) -> u32 {
    let plain_accesses = MemoryAccess::Aligned.0 | MemoryAccess::Nontemporal.0;
    let is_plain_access = || literals.first().is_none_or(|mask| mask & !plain_accesses == 0);
    match op {
        Op::Load if is_plain_access() => READS | GUARDED,
        Op::Store if is_plain_access() => WRITES | GUARDED,
        // No two of these are alike, and none can move, but an unused one can go.
        Op::Phi | Op::Variable | Op::UntypedVariableKHR | Op::FunctionParameter => READS | GUARDED,
        Op::ImageRead | Op::ImageSparseRead
            if literals.len() <= 1 && !has_memory_model_operands(literals) =>
        {
            READS | GUARDED
        }
        Op::IsHelperInvocationEXT => READS | GUARDED,

        Op::EntryPoint => WORST | WEAK,

        // Undefined behaviour, not just an undefined value, for some operands.
        Op::UDiv
        | Op::SDiv
        | Op::UMod
        | Op::SRem
        | Op::SMod
        | Op::ConvertFToS
        | Op::ConvertFToU
        | Op::VectorExtractDynamic
        | Op::VectorInsertDynamic
        | Op::GenericCastToPtr
        | Op::ImageTexelPointer
        | Op::ArrayLength
        | Op::PtrDiff => GUARDED,

        // A sampled image cannot change during an invocation.
        Op::SampledImage
        | Op::Image
        | Op::ImageSampleExplicitLod
        | Op::ImageSampleDrefExplicitLod
        | Op::ImageSampleProjExplicitLod
        | Op::ImageSampleProjDrefExplicitLod
        | Op::ImageSparseSampleExplicitLod
        | Op::ImageSparseSampleDrefExplicitLod
        | Op::ImageFetch
        | Op::ImageSparseFetch
        | Op::ImageQueryFormat
        | Op::ImageQueryOrder
        | Op::ImageQuerySizeLod
        | Op::ImageQuerySize
        | Op::ImageQueryLevels
        | Op::ImageQuerySamples
            if !has_memory_model_operands(literals) =>
        {
            GUARDED
        }
        // A gather with a bias takes derivatives.
        Op::ImageSampleImplicitLod
        | Op::ImageSampleDrefImplicitLod
        | Op::ImageSampleProjImplicitLod
        | Op::ImageSampleProjDrefImplicitLod
        | Op::ImageSparseSampleImplicitLod
        | Op::ImageSparseSampleDrefImplicitLod
        | Op::ImageGather
        | Op::ImageDrefGather
        | Op::ImageSparseGather
        | Op::ImageSparseDrefGather
        | Op::ImageQueryLod
            if !has_memory_model_operands(literals) =>
        {
            CONVERGENT | GUARDED
        }
        Op::ImageSparseTexelsResident | Op::Undef | Op::Nop | Op::PtrEqual | Op::PtrNotEqual => PURE,
        Op::CooperativeMatrixLengthKHR | Op::CooperativeMatrixLengthNV => PURE,

        Op::CooperativeMatrixMulAddKHR
        | Op::CooperativeMatrixConvertNV
        | Op::CooperativeMatrixTransposeNV
        | Op::CompositeConstructCoopMatQCOM
        | Op::CompositeExtractCoopMatQCOM => CONVERGENT | GUARDED,
        Op::CooperativeMatrixReduceNV
        | Op::CompositeConstructContinuedINTEL
        | Op::ConditionalCopyObjectINTEL
        | Op::ExtractSubArrayQCOM => WORST,
        _ => match op.class() {
            OpClass::Arithmetic
            | OpClass::RelationalAndLogical
            | OpClass::Bit
            | OpClass::Conversion
            | OpClass::Composite
            | OpClass::ConstantCreation
            | OpClass::TypeDeclaration => PURE,
            OpClass::Derivative => CONVERGENT | GUARDED,
            // The active set can shrink inside a block, at a demote.
            OpClass::NonUniform => READS | CONVERGENT | GUARDED,
            _ if op.is_access_chain() || op.is_untyped_access_chain() => GUARDED,
            _ if op.is_terminator() => WORST | TERMINATOR,
            _ if op.0 >= FIRST_EXTENSION_OPCODE && op.has_type() => of_extension(op, literals),
            _ => WORST,
        },
    }
}

/// For an opcode with a result that an extension brings.
#[inline(never)]
fn of_extension(op: Op, literals: &[u32]) -> u32 {
    let is_among = |first: Op, last: Op| (first..=last).contains(&op);
    let begins =
        |stems: &[&str]| stems.iter().any(|stem| op.name().is_some_and(|name| name.starts_with(stem)));
    match op {
        Op::ExpectKHR | Op::ArithmeticFenceEXT => PURE,
        _ if is_among(Op::UCountLeadingZerosINTEL, Op::UMul32x16INTEL) => PURE,

        Op::ConvertImageToUNV
        | Op::ConvertSamplerToUNV
        | Op::ConvertSampledImageToUNV
        | Op::FetchMicroTriangleVertexPositionNV
        | Op::FetchMicroTriangleVertexBarycentricNV
        | Op::TensorQuerySizeARM => GUARDED,
        _ if begins(&["ImageSampleWeighted", "ImageBoxFilter", "ImageBlockMatch"]) => GUARDED,
        _ if begins(&["CreateTensor", "TensorLayout", "TensorView", "ArbitraryFloat", "Fixed"]) => GUARDED,

        Op::CooperativeMatrixMulAddNV => CONVERGENT | GUARDED,
        Op::ImageSampleFootprintNV if !has_memory_model_operands(literals) => CONVERGENT | GUARDED,

        // Like a loaded handle, these stay where they are.
        _ if begins(&["ConvertUTo", "ConvertHandleTo"]) => READS | GUARDED,
        Op::FragmentMaskFetchAMD
        | Op::FragmentFetchAMD
        | Op::ColorAttachmentReadEXT
        | Op::DepthAttachmentReadEXT
        | Op::StencilAttachmentReadEXT
        | Op::NodePayloadArrayLengthAMDX
        | Op::IsNodePayloadValidAMDX
        | Op::CooperativeVectorMatrixMulNV
        | Op::CooperativeVectorMatrixMulAddNV
        | Op::MaskedGatherINTEL => READS | GUARDED,
        // Its other operands are those of the memory model.
        Op::TensorReadARM if literals.iter().all(|mask| mask & !3 == 0) => READS | GUARDED,
        _ if begins(&["RayQueryGet", "RayQueryIs", "HitObjectGet", "HitObjectIs"]) => READS | GUARDED,

        Op::GroupNonUniformRotateKHR => READS | CONVERGENT | GUARDED,
        _ if begins(&["Subgroup"]) || is_among(Op::GroupIAddNonUniformAMD, Op::GroupSMaxNonUniformAMD) => {
            READS | CONVERGENT | GUARDED
        }
        _ => WORST,
    }
}

/// `MakeTexelAvailable`, `MakeTexelVisible`, `NonPrivateTexel` or `VolatileTexel`.
fn has_memory_model_operands(literals: &[u32]) -> bool {
    literals.first().is_some_and(|mask| mask & 0xF00 != 0)
}

pub(crate) fn of_extended(set: ExtSet, number: u32) -> u32 {
    match set {
        ExtSet::DebugInfo | ExtSet::OpenClDebugInfo | ExtSet::ShaderDebugInfo => DEBUG | WEAK | GUARDED,
        _ if set.instruction(number).is_none() => WORST,
        ExtSet::Glsl => match Glsl(number) {
            Glsl::Modf | Glsl::Frexp => READS | WRITES | GUARDED,
            Glsl::InterpolateAtCentroid | Glsl::InterpolateAtSample | Glsl::InterpolateAtOffset => {
                READS | CONVERGENT | GUARDED
            }
            _ => PURE,
        },
        ExtSet::OpenCl => match OpenCl(number) {
            OpenCl::vloadn | OpenCl::vload_half | OpenCl::vload_halfn | OpenCl::vloada_halfn => {
                READS | GUARDED
            }
            OpenCl::fract
            | OpenCl::frexp
            | OpenCl::lgamma_r
            | OpenCl::modf
            | OpenCl::remquo
            | OpenCl::sincos
            | OpenCl::vstoren
            | OpenCl::vstore_half
            | OpenCl::vstore_half_r
            | OpenCl::vstore_halfn
            | OpenCl::vstore_halfn_r
            | OpenCl::vstorea_halfn
            | OpenCl::vstorea_halfn_r
            | OpenCl::printf
            | OpenCl::prefetch => READS | WRITES | GUARDED,
            _ => PURE,
        },
        ExtSet::AmdShaderTrinaryMinmax => PURE,
        // The third reads a clock.
        ExtSet::AmdGcnShader if number < 3 => PURE,
        ExtSet::AmdShaderBallot | ExtSet::AmdShaderExplicitVertexParameter => READS | CONVERGENT | GUARDED,
        _ => WORST,
    }
}
