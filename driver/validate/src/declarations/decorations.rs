//! What each decoration may be put on, and with which others.

use spvforge_ir::Id;
use spvforge_ir::grammar::{
    BuiltIn, Capability as C, Decoration as D, ExtSet, FPFastMathMode, FPRoundingMode, MemoryModel, Op,
    OpClass, Operands, StorageClass as S,
};

use crate::code::check_execution_scope;
use crate::context::{Context, Decorations, decoration_of, decorations_of, holds, kind};
use crate::entry_points::built_ins;
use crate::fault::{Blame, Check, fail, fail_as, require};
use crate::stages;

#[derive(Clone, Copy)]
enum Target {
    SpecializedScalar,
    Struct,
    ArrayOrPointer,
    Array,
    Variable,
    /// A variable, or a parameter that is a pointer.
    Object,
    Member,
    NoType,
    Anything,
}

/// What it may be put on, and whether on a member too.
fn target_of(decoration: D, is_vulkan: bool) -> (Target, bool) {
    match decoration {
        D::SpecId => (Target::SpecializedScalar, false),
        D::Block | D::BufferBlock | D::GLSLShared | D::GLSLPacked | D::CPacked => (Target::Struct, false),
        D::ArrayStride => (Target::ArrayOrPointer, false),
        D::ArrayStrideIdEXT => (Target::Array, false),
        D::RowMajor | D::ColMajor | D::MatrixStride => (Target::Member, true),
        D::NoPerspective | D::Flat | D::Patch | D::Centroid | D::Sample | D::Restrict => {
            (Target::Object, true)
        }
        D::Volatile | D::Coherent | D::NonWritable | D::NonReadable => (Target::Object, true),
        D::XfbBuffer | D::XfbStride | D::Component | D::Stream | D::PerPrimitiveEXT => (Target::Object, true),
        D::Aliased | D::RestrictPointer | D::AliasedPointer => (Target::Object, false),
        D::Invariant | D::Location => (Target::Variable, true),
        D::PerVertexKHR if is_vulkan => (Target::Variable, true),
        D::Constant | D::Index | D::Binding | D::DescriptorSet | D::InputAttachmentIndex => {
            (Target::Variable, false)
        }
        D::RelaxedPrecision => (Target::NoType, true),
        D::Uniform | D::UniformId | D::SaturatedConversion | D::FuncParamAttr | D::FPRoundingMode => {
            (Target::Anything, false)
        }
        D::FPFastMathMode | D::LinkageAttributes | D::NoContraction | D::NonUniform => {
            (Target::Anything, false)
        }
        D::Alignment | D::MaxByteOffset | D::AlignmentId | D::MaxByteOffsetId => (Target::Anything, false),
        D::NoSignedWrap | D::NoUnsignedWrap | D::CounterBuffer => (Target::Anything, false),
        _ => (Target::Anything, true),
    }
}

const RIVALS: [[D; 2]; 7] = [
    [D::Block, D::BufferBlock],
    [D::Restrict, D::Aliased],
    [D::RestrictPointer, D::AliasedPointer],
    [D::RowMajor, D::ColMajor],
    [D::Offset, D::OffsetIdEXT],
    [D::ArrayStride, D::ArrayStrideIdEXT],
    [D::FPFastMathMode, D::NoContraction],
];

pub(crate) fn check(cx: &Context<'_>, target: Id) -> Check {
    let mut count = 0;
    for note in cx.module.notes_newest_first(target) {
        let Some((member, decoration, parameters)) = decoration_of(cx.module.inst(note)) else { continue };
        let decorated = Decorated { cx, note, target, member, decoration };
        // Old front ends give one group to targets of all kinds, and spirv-val lets them.
        if cx.module.clock() == 0 && cx.module.word_offset(note).is_none() {
            decorated.check_meaning(parameters).at(note)?;
            continue;
        }
        decorated.check_place().and_then(|()| decorated.check_meaning(parameters)).at(note)?;
        count += 1;
    }
    if count < 2 {
        return Ok(());
    }
    let own = if cx.place(target) == 0 { &decorations_of(cx.module, target) } else { cx.decorations(target) };
    cx.members(target).map(|(_, decorations)| decorations).chain([own]).try_for_each(check_company).at(target)
}

fn check_company(decorations: &Decorations) -> Check {
    if let Some([a, b]) = RIVALS.iter().find(|pair| pair.iter().all(|&one| decorations.has(one))) {
        return fail(format!("nothing can be both {a} and {b}"));
    }
    match decorations.repeated() {
        Some(decoration) => fail(format!("nothing can be decorated {decoration} twice")),
        None => Ok(()),
    }
}

struct Decorated<'c, 'm> {
    cx: &'c Context<'m>,
    note: Id,
    target: Id,
    member: Option<u32>,
    decoration: D,
}

impl Decorated<'_, '_> {
    fn check_place(&self) -> Check {
        let Self { cx, target, decoration, .. } = *self;
        let (op, note) = (cx.module.op(target), cx.module.inst(self.note));
        let Some(known) = D::KIND.enumerant(decoration.0) else { return Ok(()) };
        require(
            known.parameters().iter().any(|parameter| parameter.kind.is_id())
                == matches!(note.op, Op::DecorateId | Op::MemberDecorateIdEXT),
            "OpDecorateId is for just those decorations that take ids",
        )?;
        let (wanted, suits_members) = target_of(decoration, cx.is_vulkan());
        if let Some(member) = self.member {
            require(
                op == Op::TypeStruct && (member as usize) < cx.module.args(target).len(),
                "there is no such member",
            )?;
            return if suits_members { Ok(()) } else { fail(format!("{decoration} is not for a member")) };
        }
        let is_object = || {
            let is_pointer = cx.type_of(target).class.is_some();
            cx.is_variable(target)
                || is_pointer
                    && matches!(op, Op::FunctionParameter | Op::RawAccessChainNV | Op::BufferPointerEXT)
        };
        let (fits, what) = match wanted {
            Target::SpecializedScalar => (
                matches!(
                    op,
                    Op::SpecConstant
                        | Op::SpecConstantTrue
                        | Op::SpecConstantFalse
                        | Op::SpecConstantDataKHR
                        | Op::SpecConstantStringAMDX
                ),
                "a scalar specialization constant",
            ),
            Target::Struct => (op == Op::TypeStruct, "a struct type"),
            Target::ArrayOrPointer => {
                (cx.ty(target).is_array() || cx.ty(target).class.is_some(), "an array or pointer type")
            }
            Target::Array => (cx.ty(target).is_array(), "an array type"),
            Target::Variable => (cx.is_variable(target), "a variable"),
            Target::Object => (is_object(), "a variable or a pointer parameter"),
            Target::Member => (false, "a member"),
            Target::NoType => (!op.is_type(), "a value or a member"),
            Target::Anything => (true, ""),
        };
        if !fits {
            return fail(format!("{decoration} is only for {what}"));
        }
        cx.type_of(target)
            .class
            .filter(|_| cx.is_vulkan())
            .map_or(Ok(()), |class| self.check_storage_class(class))
    }

    fn check_storage_class(&self, class: S) -> Check {
        let is_interface = matches!(class, S::Input | S::Output);
        let (fits, vuid) = match self.decoration {
            D::Location | D::Component => (
                is_interface
                    || (S::CallableDataKHR..=S::ShaderRecordBufferKHR).contains(&class)
                    || matches!(class, S::HitObjectAttributeNV | S::HitObjectAttributeEXT | S::TileImageEXT),
                "Location-06672",
            ),
            D::Index => (class == S::Output, ""),
            D::Binding | D::DescriptorSet => (
                matches!(class, S::StorageBuffer | S::Uniform | S::UniformConstant | S::TileAttachmentQCOM),
                "DescriptorSet-06491",
            ),
            D::InputAttachmentIndex => (class == S::UniformConstant, "InputAttachmentIndex-06678"),
            D::Flat | D::NoPerspective | D::Centroid | D::Sample => (is_interface, "Flat-04670"),
            D::Invariant => (is_interface, "Invariant-04677"),
            D::PerVertexKHR => (class == S::Input, "PerVertexKHR-06777"),
            _ => (true, ""),
        };
        if fits {
            Ok(())
        } else {
            fail_as(vuid, format!("{} is not for the storage class {class}", self.decoration))
        }
    }

    fn check_meaning(&self, parameters: &[u32]) -> Check {
        let Self { cx, target, .. } = *self;
        let (inst, value) = (cx.module.inst(target), parameters.first().copied().unwrap_or(0));

        for &id in cx.module.args(self.note).iter().filter(|_| cx.place(target) != 0) {
            require(cx.place(id) < cx.place(target), "its operands must be declared before its target")?;
        }
        match self.decoration {
            D::GLSLShared | D::GLSLPacked => {
                cx.vulkan(false, "GLSLShared-04669", "Vulkan lacks this decoration")
            }
            D::Coherent | D::Volatile => require(
                cx.memory_model != MemoryModel::Vulkan,
                "the Vulkan memory model says this at each access instead",
            ),
            D::BuiltIn => built_ins::check_declaration(cx, target, self.member, BuiltIn(value)),
            D::Component => self.check_component(value),
            D::NonWritable | D::NonReadable if self.member.is_none() => self.check_is_resource(),
            D::Uniform | D::UniformId => {
                require(
                    !matches!(cx.type_of(target).op, Op::Nop | Op::TypeVoid),
                    "only a value can be uniform",
                )?;
                cx.module
                    .args(self.note)
                    .iter()
                    .try_for_each(|&scope| check_execution_scope(cx, Op::DecorateId, scope))
            }
            D::NoSignedWrap | D::NoUnsignedWrap => require(
                matches!(inst.op, Op::IAdd | Op::ISub | Op::IMul | Op::ShiftLeftLogical | Op::SNegate)
                    || inst.op == Op::ExtInst && cx.module.import_set(inst.set()) != ExtSet::DebugPrintf,
                "it is only for an integer addition, subtraction, multiplication, left shift or negation",
            ),
            D::FPRoundingMode => {
                require(
                    !cx.has(C::Shader) || inst.op == Op::FConvert,
                    "in a shader only an OpFConvert may have a rounding mode",
                )?;
                let is_float = |ty: Id| cx.ty(ty).kind & kind::FLOAT != 0;
                let converts_float =
                    || is_float(inst.ty) || inst.args.iter().any(|&arg| is_float(cx.module.ty(arg)));
                require(
                    inst.op.class() == OpClass::Conversion && converts_float(),
                    "it is only for a conversion of floats",
                )?;
                let is_directed = matches!(FPRoundingMode(value), FPRoundingMode::RTP | FPRoundingMode::RTN);
                cx.vulkan(!is_directed, "FPRoundingMode-04675", "the rounding mode must be RTE or RTZ")
            }
            D::FPFastMathMode | D::NoContraction => {
                let is_fast = FPFastMathMode(value).contains(FPFastMathMode::Fast);
                if (is_fast || self.decoration == D::NoContraction) && cx.place(target) == 0 {
                    let rule =
                        "with the execution mode FPFastMathDefault nothing can be NoContraction or Fast";
                    cx.forbid(stages::WITH_FAST_MATH_DEFAULT, "", rule);
                }
                check_fast_math(FPFastMathMode(value))
            }
            D::OffsetIdEXT if self.member.is_none() => Ok(()),
            D::ArrayStrideIdEXT | D::OffsetIdEXT => cx.module.args(self.note).iter().try_for_each(|&size| {
                require(
                    cx.is_constant(size) && cx.type_of(size).is_int32(),
                    "it must be a 32-bit integer constant",
                )?;
                require(
                    cx.ty(target).holds(holds::DESCRIPTOR),
                    "it is only for types that hold descriptors",
                )?;
                require(self.member.is_some() || cx.integer(size) != Some(0), "a stride cannot be zero")
            }),
            _ => Ok(()),
        }
    }

    fn check_component(&self, first: u32) -> Check {
        let cx = self.cx;
        let ty = match (self.member, cx.type_of(self.target).class) {
            (Some(member), _) => cx.member(self.target, member).0,
            (_, Some(S::Input | S::Output)) => cx.data_type(self.target),
            _ => return require(!cx.is_variable(self.target), "it is only for inputs and outputs"),
        };
        let ty = cx.ty(ty.element);
        if !cx.is_vulkan() {
            return Ok(());
        }
        cx.vulkan(
            ty.is_of(kind::NUMBER),
            "Component-10583",
            "it is only for numbers, vectors and arrays of them",
        )?;
        cx.vulkan(first <= 3, "Component-04920", "a component is at most 3")?;
        if ty.width < 64 {
            return cx.vulkan(ty.lanes <= 4 - first, "Component-04921", "the vector runs past component 3");
        }
        cx.vulkan(ty.lanes <= 2, "Component-07703", "it is not for more than two 64-bit components")?;
        cx.vulkan(first.is_multiple_of(2), "Component-04923", "a 64-bit number starts at component 0 or 2")?;
        cx.vulkan(first + 2 * ty.lanes <= 4, "Component-04922", "the vector runs past component 3")
    }

    fn check_is_resource(&self) -> Check {
        let (cx, class) = (self.cx, self.cx.type_of(self.target).class);
        let held = cx.module.inst(cx.without_array(cx.data_type(self.target)).id);
        let may_be = match class {
            _ if !cx.is_variable(self.target) && cx.module.op(self.target) != Op::FunctionParameter => true,
            Some(S::Function | S::Private)
                if self.decoration == D::NonWritable && cx.is_variable(self.target) && !cx.is_before(4) =>
            {
                true
            }
            Some(S::Uniform | S::StorageBuffer) => {
                cx.is_block(cx.data_type(self.target).element) || cx.type_of(self.target).pointee.is_none()
            }
            _ => {
                held.op == Op::TypeImage && held.sampled() == 2
                    || held.op == Op::TypeTensorARM
                    || cx.is_before_legalisation()
            }
        };
        require(
            may_be,
            "it is only for storage images and buffers, and NonWritable from SPIR-V 1.4 on for private variables",
        )
    }
}

pub(crate) fn check_fast_math(mode: FPFastMathMode) -> Check {
    require(
        !mode.contains(FPFastMathMode::AllowTransform)
            || mode.contains(FPFastMathMode::AllowContract | FPFastMathMode::AllowReassoc),
        "AllowTransform needs AllowContract and AllowReassoc",
    )
}
