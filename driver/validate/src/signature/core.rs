//! The instructions of the core and its extensions that the verifier leaves alone, apart from rays.

use spvforge_ir::grammar::{Op, StorageClass as S};

use super::Want::*;
use super::wants::*;
use super::{At, Lanes, Signature, Want};
use crate::context::kind;

const UNSIGNED_CELLS: Want = Number(kind::UNSIGNED, &[], Lanes::AnyOrMatrix);
const UINTS: Want = Number(kind::UNSIGNED, &[], Lanes::Any);
const CONSTANT_UINT: Want = All(&[UINT, Constant]);
const SPECIFIC: Want = PointerInto(&[S::Workgroup, S::CrossWorkgroup, S::Function]);
const GENERIC: Want = PointerInto(&[S::Generic]);
const IMAGE: Want = Is(Op::TypeImage);
const EVENT: Want = Is(Op::TypeEvent);

const PIPE: Want = Is(Op::TypePipe);
const RESERVATION: Want = Is(Op::TypeReserveId);
const NAMED_BARRIER: Want = Is(Op::TypeNamedBarrier);
const LAYOUT: Want = Is(Op::TypeTensorLayoutNV);
const VIEW: Want = Is(Op::TypeTensorViewNV);
const TENSOR: Want = Is(Op::TypeTensorARM);
const MATRIX: Want = Is(Op::TypeCooperativeMatrixKHR);
const MATRIX_NV: Want = Is(Op::TypeCooperativeMatrixNV);
const LONG_VECTOR: Want = Number(kind::NUMBER, &[], Lanes::Vector);
const ARRAY: Want = Is(Op::TypeArray);
const QCOM_ARRAY: Want = array(&Either(&[I32, Number(kind::IEEE, &[16, 32], Lanes::Of(&[1]))]), 0);
const HALVES: Want = Number(kind::IEEE | kind::BFLOAT, &[16], Lanes::Of(&[2]));
const BYTES: Want = Number(kind::FLOAT8, &[8], Lanes::Of(&[4]));
const CONSTANT_I32: Want = All(&[I32, Constant]);
const CONSTANT_BOOL: Want = All(&[BOOL, Constant]);
const MEMORY: Want = PointerInto(&[S::Workgroup, S::StorageBuffer, S::PhysicalStorageBuffer]);

signatures! {
    fn signature(Op);

    UDiv | UMod => UNSIGNED_CELLS, [SAME, SAME];
    ConvertFToU | UConvert => UNSIGNED_CELLS, [];
    BitFieldInsert => ANY, [SAME, SAME];
    BitFieldSExtract | BitFieldUExtract | BitReverse => ANY, [SAME];
    IAddCarry | ISubBorrow | UMulExtended => Pair(&All(&[UINTS, TypeOf(FIRST)]), &TypeOf(FIRST)), [ANY, TypeOf(FIRST)];
    SMulExtended => Pair(&All(&[INTS, TypeOf(FIRST)]), &TypeOf(FIRST)), [ANY, TypeOf(FIRST)];
    Any | All => BOOL, [Number(kind::BOOL, &[], Lanes::Vector)];
    Dot => ANY, [Number(kind::FLOAT, &[], Lanes::Vector), ScalarsOf(RESULT)];
    VectorTimesScalar => Number(kind::FLOAT, &[], Lanes::Vector), [SAME, ComponentOf(RESULT)];
    MatrixTimesScalar => Either(&[Is(Op::TypeMatrix), MATRIX, MATRIX_NV]), [SAME];
    VectorTimesMatrix => ANY, [LONG_VECTOR, Is(Op::TypeMatrix)];
    MatrixTimesVector => LONG_VECTOR, [Is(Op::TypeMatrix), LONG_VECTOR];
    MatrixTimesMatrix => Is(Op::TypeMatrix), [Is(Op::TypeMatrix), Is(Op::TypeMatrix)];
    OuterProduct => Is(Op::TypeMatrix), [LONG_VECTOR, LONG_VECTOR];
    FmaKHR => FLOATS, [SAME, SAME, SAME];
    QuantizeToF16 => F32S, [SAME];
    DPdx | DPdy | Fwidth | DPdxFine | DPdyFine | FwidthFine | DPdxCoarse | DPdyCoarse | FwidthCoarse
        => Number(kind::IEEE, &[16, 32], Lanes::Any), [SAME];

    SDot | SUDot => INT, [INTS, All(&[INTS, LanesOf(FIRST), WidthOf(FIRST)])];
    UDot => UINT, [INTS, TypeOf(FIRST)];
    SDotAccSat | SUDotAccSat => INT, [INTS, All(&[INTS, LanesOf(FIRST), WidthOf(FIRST)]), SAME];
    UDotAccSat => UINT, [INTS, TypeOf(FIRST), SAME];
    FDot2MixAcc32VALVE => F32, [HALVES, TypeOf(FIRST), SAME];
    FDot2MixAcc16VALVE => ComponentOf(FIRST), [HALVES, TypeOf(FIRST), SAME];
    FDot4MixAcc32VALVE => F32, [BYTES, BYTES, SAME];

    PtrCastToGeneric => GENERIC, [SPECIFIC];
    GenericCastToPtr | GenericCastToPtrExplicit => SPECIFIC, [GENERIC];
    GenericPtrMemSemantics => I32, [GENERIC];
    PtrEqual | PtrNotEqual => BOOL, [Pointer, Pointer];
    PtrDiff => INT, [Pointer, TypeOf(FIRST)];
    ArrayLength | UntypedArrayLengthKHR => Number(kind::UNSIGNED, &[32, 64], Lanes::Of(&[1])), [];
    LifetimeStart | LifetimeStop => ANY, [PointerInto(&[S::Function])];
    CopyMemory => ANY, [Pointer, Pointer];
    CopyMemorySized => ANY, [Pointer, Pointer, INT];
    RawAccessChainNV => PointerInto(&[S::StorageBuffer, S::PhysicalStorageBuffer, S::Uniform]), [Pointer, All(&[INT, Constant]), I32, I32];
    BufferPointerEXT => PointerInto(&[S::Uniform, S::StorageBuffer]), [Pointer];
    ConstantSizeOfEXT => SIZE, [TypeNamed(&Either(&[IMAGE, Is(Op::TypeSampler), Is(Op::TypeBufferEXT), Is(Op::TypeAccelerationStructureKHR), TENSOR]))];
    ConstantFunctionPointerINTEL => PointerTo(&Is(Op::TypeFunction)), [];

    ImageSparseTexelsResident => BOOL, [INT];
    ImageQueryFormat | ImageQueryOrder | ImageQueryLevels | ImageQuerySamples => INT, [IMAGE];
    ImageQuerySize | ImageQuerySizeLod => INTS, [IMAGE, I32];
    ImageQueryLod => Number(kind::FLOAT, &[], Lanes::Of(&[2])), [Is(Op::TypeSampledImage)];
    SampledImage => Is(Op::TypeSampledImage), [IMAGE, Is(Op::TypeSampler)];
    Image => IMAGE, [Is(Op::TypeSampledImage)];
    ImageTexelPointer => PointerInto(&[S::Image]), [PointerTo(&IMAGE), INTS, INT];
    UntypedImageTexelPointerEXT => PointerInto(&[S::Image]), [TypeNamed(&IMAGE), Pointer, INTS, INT];

    ColorAttachmentReadEXT => Number(kind::NUMBER, &[], Lanes::Of(&[4])), [IMAGE, I32];
    DepthAttachmentReadEXT => F32, [I32];
    StencilAttachmentReadEXT => I32, [I32];

    EmitStreamVertex | EndStreamPrimitive => ANY, [All(&[INT, Constant])];
    EmitMeshTasksEXT => ANY, [U32, U32, U32, All(&[Variable, PointerInto(&[S::TaskPayloadWorkgroupEXT])])];
    SetMeshOutputsEXT => ANY, [U32, U32];
    IsHelperInvocationEXT => BOOL, [];
    ReadClockKHR => Either(&[Number(kind::UNSIGNED, &[64], Lanes::Of(&[1])), Number(kind::UNSIGNED, &[32], Lanes::Of(&[2]))]), [];
    AssumeTrueKHR => ANY, [BOOL];
    ExpectKHR => Number(kind::INT | kind::BOOL, &[], Lanes::Any), [SAME, SAME];

    NamedBarrierInitialize => NAMED_BARRIER, [I32];
    MemoryNamedBarrier => ANY, [NAMED_BARRIER];

    GroupNonUniformElect => BOOL, [];
    GroupNonUniformAll | GroupNonUniformAny | GroupAll | GroupAny => BOOL, [SCOPE, BOOL];
    GroupNonUniformAllEqual => BOOL, [SCOPE, PRIMITIVES];
    GroupNonUniformBroadcast | GroupNonUniformBroadcastFirst | GroupNonUniformShuffle | GroupNonUniformShuffleXor
        | GroupNonUniformShuffleUp | GroupNonUniformShuffleDown | GroupNonUniformQuadBroadcast => PRIMITIVES, [SCOPE, SAME, UINT];
    GroupNonUniformQuadSwap => PRIMITIVES, [SCOPE, SAME, CONSTANT_UINT];
    GroupNonUniformRotateKHR => PRIMITIVES, [SCOPE, SAME, UINT, CONSTANT_UINT];
    GroupNonUniformBallot => UVEC4, [SCOPE, BOOL];
    GroupNonUniformInverseBallot | GroupNonUniformBallotBitExtract => BOOL, [SCOPE, UVEC4, UINT];
    GroupNonUniformBallotBitCount | GroupNonUniformBallotFindLSB | GroupNonUniformBallotFindMSB => UINT, [SCOPE, UVEC4];
    GroupNonUniformIAdd | GroupNonUniformIMul | GroupNonUniformSMin | GroupNonUniformSMax | GroupNonUniformBitwiseAnd
        | GroupNonUniformBitwiseOr | GroupNonUniformBitwiseXor | GroupIAdd | GroupSMin | GroupSMax | GroupUMin
        | GroupUMax => INTS, [SCOPE, SAME];
    GroupNonUniformUMin | GroupNonUniformUMax => UINTS, [SCOPE, SAME];
    GroupNonUniformFAdd | GroupNonUniformFMul | GroupNonUniformFMin | GroupNonUniformFMax | GroupFAdd | GroupFMin
        | GroupFMax => FLOATS, [SCOPE, SAME];
    GroupNonUniformLogicalAnd | GroupNonUniformLogicalOr | GroupNonUniformLogicalXor => BOOLS, [SCOPE, SAME];
    GroupBroadcast => PRIMITIVES, [SCOPE, SAME, Number(kind::INT, &[], Lanes::Of(&[1, 2, 3]))];
    GroupAsyncCopy => EVENT, [SCOPE, All(&[PointerInto(&[S::Workgroup, S::CrossWorkgroup]), PointerTo(&NUMBERS)]), PointerInto(&[S::Workgroup, S::CrossWorkgroup]), SIZE, TypeOf(At::Operand(3)), EVENT];
    GroupWaitEvents => ANY, [SCOPE, I32, PointerTo(&EVENT)];

    ReadPipe | WritePipe => I32, [PIPE, GENERIC, I32, I32];
    ReservedReadPipe | ReservedWritePipe => I32, [PIPE, RESERVATION, I32, GENERIC, I32, I32];
    ReserveReadPipePackets | ReserveWritePipePackets => RESERVATION, [PIPE, I32, I32, I32];
    GroupReserveReadPipePackets | GroupReserveWritePipePackets => RESERVATION, [SCOPE, PIPE, I32, I32, I32];
    CommitReadPipe | CommitWritePipe => ANY, [PIPE, RESERVATION, I32, I32];
    GroupCommitReadPipe | GroupCommitWritePipe => ANY, [SCOPE, PIPE, RESERVATION, I32, I32];
    IsValidReserveId => BOOL, [RESERVATION];
    GetNumPipePackets | GetMaxPipePackets => I32, [PIPE, I32, I32];
    CreatePipeFromPipeStorage => PIPE, [Is(Op::TypePipeStorage)];

    CooperativeMatrixLengthKHR => U32, [TypeNamed(&MATRIX)];
    CooperativeMatrixLengthNV => U32, [TypeNamed(&MATRIX_NV)];
    CooperativeMatrixLoadKHR => MATRIX, [Pointer, CONSTANT_I32];
    CooperativeMatrixStoreKHR => ANY, [Pointer, MATRIX, CONSTANT_I32];
    CooperativeMatrixLoadNV => MATRIX_NV, [All(&[MEMORY, PointerTo(&NUMBERS)]), INT, CONSTANT_BOOL];
    CooperativeMatrixStoreNV => ANY, [All(&[MEMORY, PointerTo(&NUMBERS)]), MATRIX_NV, INT, CONSTANT_BOOL];
    CooperativeMatrixMulAddKHR => MATRIX, [MATRIX, MATRIX, MATRIX];
    CooperativeMatrixMulAddNV => MATRIX_NV, [MATRIX_NV, MATRIX_NV, MATRIX_NV];
    CooperativeMatrixConvertNV => MATRIX, [All(&[MATRIX, ScalarsOf(RESULT), LanesOf(RESULT)])];
    CooperativeMatrixTransposeNV | CooperativeMatrixReduceNV => MATRIX, [All(&[MATRIX, ScalarsOf(RESULT)])];
    CooperativeMatrixPerElementOpNV => MATRIX, [SAME];
    CooperativeMatrixLoadTensorNV => MATRIX, [MEMORY, SAME, LAYOUT];
    CooperativeMatrixStoreTensorNV => ANY, [MEMORY, MATRIX, LAYOUT];
    CreateTensorLayoutNV => LAYOUT, [];
    CreateTensorViewNV => VIEW, [];
    TensorLayoutSetDimensionNV | TensorLayoutSetStrideNV | TensorLayoutSliceNV | TensorLayoutSetClampValueNV
        | TensorLayoutSetBlockSizeNV => LAYOUT, [SAME, Rest(&I32)];
    TensorViewSetDimensionNV | TensorViewSetStrideNV | TensorViewSetClipNV => VIEW, [SAME, Rest(&I32)];

    CooperativeVectorLoadNV => LONG_VECTOR, [MEMORY, SIZE];
    CooperativeVectorStoreNV | CooperativeVectorReduceSumAccumulateNV => ANY, [MEMORY, SIZE, LONG_VECTOR];
    CooperativeVectorOuterProductAccumulateNV
        => ANY, [MEMORY, SIZE, LONG_VECTOR, All(&[LONG_VECTOR, ScalarsOf(At::Operand(2))]), CONSTANT_I32, CONSTANT_I32, I32];
    CooperativeVectorMatrixMulNV
        => LONG_VECTOR, [LONG_VECTOR, CONSTANT_I32, MEMORY, SIZE, CONSTANT_I32, CONSTANT_I32, CONSTANT_I32, CONSTANT_I32, CONSTANT_BOOL, I32];
    CooperativeVectorMatrixMulAddNV => LONG_VECTOR, [
        LONG_VECTOR, CONSTANT_I32, MEMORY, SIZE, CONSTANT_I32, MEMORY, SIZE, CONSTANT_I32, CONSTANT_I32, CONSTANT_I32,
        CONSTANT_I32, CONSTANT_BOOL, I32,
    ];

    BitCastArrayQCOM => QCOM_ARRAY, [QCOM_ARRAY];
    ExtractSubArrayQCOM => QCOM_ARRAY, [QCOM_ARRAY, I32];
    CompositeConstructCoopMatQCOM => MATRIX, [ARRAY];
    CompositeExtractCoopMatQCOM => ARRAY, [MATRIX];

    TensorReadARM => ANY, [TENSOR, array(&INT, 0)];
    TensorWriteARM => ANY, [TENSOR, array(&INT, 0)];
    TensorQuerySizeARM => INT, [TENSOR, All(&[INT, Constant])];
    GraphConstantARM => TENSOR, [];
    GraphARM => Is(Op::TypeGraphARM), [];
    GraphInputARM => ANY, [Rest(&I32)];
    GraphSetOutputARM => ANY, [Either(&[TENSOR, array(&TENSOR, 0)]), Rest(&I32)];
}
