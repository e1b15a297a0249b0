//! Any instruction with plain operands, from the arguments of a call, as its grammar describes it.

use anyhow::{Context, Result, bail, ensure};
use spvforge_plugin_api::grammar::{
    Capability, Category, ExtSet, Op, OpClass, OpenCl, OperandKind, OperandSpec, Quantifier, StorageClass,
};

use crate::spirv::{Kind, OPENCL_SET, Ty, Val, Writer};

/// An instruction of a drop's grammar.
pub struct Declared {
    /// What its extended set is imported as, unless it is an opcode.
    pub set: Option<String>,
    pub number: u32,
    pub has_result: bool,
    pub operands: Vec<OperandSpec>,
}

/// `result` is the type that the caller expects. Integers may stand for bools, in it and in the values.
pub fn core(w: &Writer, op: Op, result: Ty, mut values: Vec<Val>) -> Result<Val> {
    let op = match op {
        // Later versions have dropped these two.
        Op::LessOrGreater => Op::FOrdNotEqual,
        Op::AtomicCompareExchangeWeak => Op::AtomicCompareExchange,
        op => op,
    };
    for value in
        &mut values[..].iter_mut().enumerate().filter(|(place, _)| takes_bool(op, *place)).map(|one| one.1)
    {
        *value = if value.ty.is(Kind::Int) { w.is_nonzero(*value) } else { *value };
    }
    give_types(w, op, result, &mut values)?;
    let words = operand_words(w, op.operands(), &values)?;
    enable(w, op, result, &values)?;
    ensure!(op.has_result() == (result != Ty::Void), "{op} cannot give {result}");
    Ok(match op {
        Op::AbortKHR => w.stop(op, &words),
        _ if !op.has_result() => w.effect(op, &words),
        _ if gives_bool(op) && result.is(Kind::Int) => {
            let truth = if result.lanes() == 1 { 1 } else { u64::MAX };
            w.bool_to_number(result, w.emit(op, result.of(Ty::BOOL), &words), truth)
        }
        _ => w.emit(op, result, &words),
    })
}

pub fn opencl(w: &Writer, function: OpenCl, result: Ty, mut values: Vec<Val>) -> Result<Val> {
    use OpenCl as F;
    let known = ExtSet::OpenCl.instruction(function.0).context("the grammar lacks it")?;
    let first = values.first().map_or(Ty::Void, |value| value.ty);
    let pointee = match function {
        F::printf => return super::unmangled::printf(w, &values, result),
        F::frexp | F::lgamma_r | F::remquo => Some(result.of(Ty::INT)),
        F::fract | F::modf | F::sincos => Some(result),
        F::vloadn => Some(result.scalar()),
        F::vstoren => Some(first.scalar()),
        _ => known.name().contains("_half").then_some(Ty::float(16)),
    };
    for (value, pointee) in values.iter_mut().filter(|one| one.ty.storage().is_some()).zip(pointee) {
        *value = w.repoint(*value, pointee)?;
    }
    let words = operand_words(w, known.operands(), &values)?;
    Ok(w.emit(Op::ExtInst, result, &[&[w.import(OPENCL_SET), function.0], &words[..]].concat()))
}

/// Its capability and extension are added once the module is loaded.
pub fn declared(w: &Writer, declared: &Declared, result: Ty, values: &[Val]) -> Result<Val> {
    let words = operand_words(w, &declared.operands, values)?;
    Ok(match &declared.set {
        Some(set) => w.emit(Op::ExtInst, result, &[&[w.import(set), declared.number], &words[..]].concat()),
        None if declared.has_result => w.emit(Op(declared.number as u16), result, &words),
        None => w.effect(Op(declared.number as u16), &words),
    })
}

/// A literal or an enumerant is given as a constant, and its parameters follow it.
fn operand_words(w: &Writer, specs: &[OperandSpec], values: &[Val]) -> Result<Vec<u32>> {
    let (mut expected, mut words) = (specs.iter().rev().copied().collect::<Vec<_>>(), Vec::new());
    for (value, place) in values.iter().zip(1..) {
        let spec = expected.pop().context("it has too many arguments")?;
        expected.extend((spec.quantifier == Quantifier::Many).then_some(spec));
        if spec.kind.is_id() {
            let is_word = spec.kind != OperandKind::IdRef && value.ty.is(Kind::Int);
            words.push(if is_word { w.resize(Ty::INT, *value, false) } else { *value }.id);
            continue;
        }
        let word = value.literal().and_then(|bits| u32::try_from(bits).ok());
        let word = word.with_context(|| format!("argument {place} must be a constant {}", spec.kind))?;
        words.push(word);
        let enumerants = match spec.kind.category() {
            Category::ValueEnum => vec![word],
            Category::BitEnum => (0..32).map(|bit| word & 1 << bit).filter(|&bit| bit != 0).collect(),
            _ if spec.kind == OperandKind::LiteralInteger => Vec::new(),
            _ => bail!("no argument can stand for a {}", spec.kind),
        };
        for enumerant in enumerants.into_iter().rev() {
            expected.extend(w.enable_value(spec.kind, enumerant)?.parameters().iter().rev());
        }
    }
    ensure!(expected.iter().all(|spec| spec.quantifier != Quantifier::One), "it has too few arguments");
    Ok(words)
}

fn is_logical(op: Op) -> bool {
    op.name().is_some_and(|name| name.contains("Logical"))
        && op != Op::CopyLogical
        && op.class() != OpClass::Bit
}

fn is_vote(op: Op) -> bool {
    use Op as O;
    matches!(op, O::GroupAll | O::GroupAny | O::GroupNonUniformAll | O::GroupNonUniformAny)
        || matches!(op, O::SubgroupAllKHR | O::SubgroupAnyKHR | O::Any | O::All)
}

fn takes_bool(op: Op, place: usize) -> bool {
    let is_value = op.operands().get(place).is_some_and(|spec| spec.kind == OperandKind::IdRef);
    match op {
        Op::Select | Op::AssumeTrueKHR | Op::SubgroupBallotKHR => place == 0,
        // The size of a cluster may follow.
        _ => is_value && place < 3 && (is_logical(op) || is_vote(op) || op == Op::GroupNonUniformBallot),
    }
}

fn gives_bool(op: Op) -> bool {
    use Op as O;
    op.class() == OpClass::RelationalAndLogical && op != O::Select
        || is_logical(op)
        || is_vote(op)
        || matches!(op, O::GroupNonUniformElect | O::GroupNonUniformAllEqual | O::SubgroupAllEqualKHR)
        || matches!(op, O::GroupNonUniformInverseBallot | O::GroupNonUniformBallotBitExtract)
        || matches!(op, O::IsValidEvent | O::IsValidReserveId | O::AtomicFlagTestAndSet)
        || matches!(op, O::PtrEqual | O::PtrNotEqual)
}

/// LLVM's pointers say nothing of what they point to, and its nulls nothing of what they stand for.
fn give_types(w: &Writer, op: Op, result: Ty, values: &mut [Val]) -> Result<()> {
    use Op as O;
    let ty = |place: usize| values.get(place).map_or(Ty::Void, |value| value.ty);
    let generic = |pointee| Ty::pointer(StorageClass::Generic, pointee);
    let pointing = |place: usize, pointee| {
        (place, ty(place).storage().map_or(Ty::Void, |own| Ty::pointer(own, pointee)))
    };
    let widened = |place: usize| (place, generic(ty(place).pointee().unwrap_or(Ty::BYTE)));
    let events = generic(Ty::DEVICE_EVENT);
    let wanted = match op {
        _ if op.class() == OpClass::Atomic && !values.is_empty() => {
            let held = match op {
                O::AtomicFlagTestAndSet | O::AtomicFlagClear => Ty::INT,
                O::AtomicStore => ty(3),
                _ => result,
            };
            return w.atomic_place(values[0], held).map(|place| values[0] = place);
        }
        O::Load => vec![pointing(0, result)],
        O::Store => vec![pointing(0, ty(1))],
        O::SubgroupBlockReadINTEL => vec![pointing(0, result.scalar())],
        O::SubgroupBlockWriteINTEL => vec![pointing(0, ty(1).scalar())],
        O::PtrEqual | O::PtrNotEqual | O::PtrDiff => vec![(1, ty(0))],
        O::Select => vec![(1, result), (2, result)],
        O::GenericPtrMemSemantics => vec![widened(0)],
        O::GroupAsyncCopy => vec![(5, Ty::Event)],
        O::GroupWaitEvents => vec![pointing(2, Ty::Event)],
        O::ReadPipe | O::WritePipe => vec![widened(1)],
        O::ReservedReadPipe | O::ReservedWritePipe => vec![(1, Ty::RESERVE_ID), widened(3)],
        O::IsValidReserveId => vec![(0, Ty::RESERVE_ID)],
        O::EnqueueMarker => vec![(0, Ty::QUEUE), (2, events), (3, events)],
        O::EnqueueKernel => vec![(0, Ty::QUEUE), (4, events), (5, events), (7, generic(Ty::BYTE))],
        O::RetainEvent | O::ReleaseEvent | O::IsValidEvent | O::SetUserEventStatus => {
            vec![(0, Ty::DEVICE_EVENT)]
        }
        O::CaptureEventProfilingInfo => vec![(0, Ty::DEVICE_EVENT), pointing(2, Ty::int(64))],
        O::SampledImage => vec![(1, Ty::Sampler)],
        _ => Vec::new(),
    };
    for (place, ty) in wanted {
        let value = values.get_mut(place).context("it has too few arguments")?;
        *value = w.coerce(*value, ty)?;
    }
    Ok(())
}

/// Some capabilities depend on the operands, which the grammar does not say.
fn enable(w: &Writer, op: Op, result: Ty, values: &[Val]) -> Result<()> {
    use Op as O;
    let first = values.first().map_or(Ty::Void, |value| value.ty);
    match op {
        O::AtomicFAddEXT | O::AtomicFMinEXT | O::AtomicFMaxEXT => return w.enable_float_atomic(op, result),
        O::Dot if first.is_bfloat() => w.enable_capability(Capability::BFloat16DotProductKHR)?,
        O::SDot | O::UDot | O::SUDot | O::SDotAccSat | O::UDotAccSat | O::SUDotAccSat => {
            w.enable_capability(match (first.lanes(), first.width()) {
                (1, _) => Capability::DotProductInput4x8BitPacked,
                (4, 8) => Capability::DotProductInput4x8Bit,
                _ => Capability::DotProductInputAll,
            })?;
        }
        O::ImageSampleExplicitLod if values.get(3).is_some_and(|level| level.literal() != Some(0)) => {
            w.require(Capability::ImageMipmap);
        }
        _ => {}
    }
    w.enable_op(op)
}
