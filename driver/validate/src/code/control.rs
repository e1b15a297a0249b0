//! Branches, phis and calls.

use rustc_hash::{FxHashMap, FxHashSet};
use spvforge_ir::grammar::{Capability as C, LoopControl as Loop, Op, Operands};
use spvforge_ir::{Id, Inst};

use super::composites::{Likeness, are_alike};
use super::cooperative;
use crate::context::Context;
use crate::fault::{Check, require};
use crate::operands::bits;
use crate::stages::MAXIMALLY_RECONVERGING;
use crate::walk::Walk;

pub(super) fn check(walk: &mut Walk<'_, '_>, id: Id, inst: Inst<'_>) -> Check {
    let cx = walk.cx;
    let must_recheck = cx.must_recheck_types && !cx.is_before_legalisation();
    match inst.op {
        Op::Phi => {
            let op = cx.module.op(inst.ty);
            require(op != Op::TypeVoid, "it cannot be void")?;
            require(
                !matches!(op, Op::TypeImage | Op::TypeSampler | Op::TypeSampledImage)
                    || !cx.has(C::Shader) && op != Op::TypeSampledImage
                    || cx.has(C::BindlessTextureNV)
                    || cx.is_before_legalisation(),
                "it cannot choose among images or samplers",
            )?;
            let is_of_type = |&value: &Id| cx.module.ty(value) == inst.ty;
            require(
                !must_recheck || inst.args.iter().step_by(2).all(is_of_type),
                "a value has the wrong type",
            )
        }
        Op::BranchConditional => {
            require(matches!(inst.branch_weights().len(), 0 | 2), "it has two weights or none")?;
            if inst.true_label() == inst.false_label() {
                require(cx.is_before(6), "from SPIR-V 1.6 on its targets must differ")?;
                cx.forbid(MAXIMALLY_RECONVERGING, "", "with maximal reconvergence its targets must differ");
            }
            Ok(())
        }
        Op::LoopMerge => {
            require(inst.merge_block() != cx.module.parent(id), "its merge block cannot be its own")?;
            require(inst.merge_block() != inst.continue_target(), "its merge block is its continue target")?;
            check_loop_control(inst)
        }
        Op::FunctionCall => {
            walk.reach.add_call(id, inst.function());
            if !must_recheck || cx.module.op(inst.function()) != Op::Function {
                return Ok(());
            }
            let parameters =
                cx.module.inst(cx.module.inst(inst.function()).function_type()).parameter_types();
            let fit =
                inst.arguments().iter().zip(parameters).all(|(&argument, &ty)| cx.module.ty(argument) == ty);
            require(fit, "an argument has the wrong type")
        }
        Op::ReturnValue => require(
            !must_recheck || cx.module.ty(inst.value()) == cx.module.ty(walk.reach.function()),
            "its value is not of the function's type",
        ),
        Op::Undef | Op::PoisonKHR => require(cx.module.op(inst.ty) != Op::TypeVoid, "it cannot be void"),
        Op::LifetimeStart | Op::LifetimeStop if inst.literal_size() != 0 => {
            cx.need(&[C::Addresses], "a size")
        }
        Op::AbortKHR => require(
            are_alike(cx, inst.message_type(), cx.module.ty(inst.message()), Likeness::Logical),
            "its message must be of its message type, but for decorations",
        ),
        Op::CooperativeMatrixPerElementOpNV => cooperative::check(cx, inst),
        _ => Ok(()),
    }
}

fn check_loop_control(inst: Inst<'_>) -> Check {
    let control = inst.loop_control();
    let unrolls =
        [Loop::Unroll, Loop::PeelCount, Loop::PartialCount].into_iter().any(|hint| control.contains(hint));
    require(
        !(unrolls && control.contains(Loop::DontUnroll)),
        "DontUnroll excludes Unroll, PeelCount and PartialCount",
    )?;
    let has_parameter =
        |&bit: &u32| Loop::KIND.enumerant(bit).is_some_and(|known| !known.parameters().is_empty());
    let mut parameters = bits(control.0).filter(has_parameter).zip(&inst.literals[1..]);
    require(
        !parameters.any(|(bit, &value)| Loop(bit) == Loop::IterationMultiple && value == 0),
        "IterationMultiple cannot be 0",
    )
}

/// With maximal reconvergence, paths meet only where the structure says that they do.
pub(crate) fn check_reconvergence(cx: &Context<'_>, function: Id) {
    let module = cx.module;
    if cx.entry_points.stages & MAXIMALLY_RECONVERGING == 0 {
        return;
    }
    let (mut meeting_places, mut first_source) = (FxHashSet::default(), FxHashMap::default());
    let mut joins = Vec::new();
    for block in module.blocks(function) {
        let terminator = module.last_child(block);
        if let Some(merge) = module.merge_inst(block) {
            meeting_places.extend(module.args(merge));
            meeting_places.extend((module.op(merge) == Op::LoopMerge).then_some(block));
        }
        if module.op(terminator) == Op::Switch {
            meeting_places.extend(module.targets(terminator));
        }
        joins.extend(
            module
                .targets(terminator)
                .iter()
                .filter(|&&to| *first_source.entry(to).or_insert(block) != block),
        );
    }
    if let Some(&join) = joins.iter().find(|&join: &&Id| !meeting_places.contains(join)) {
        cx.current.set(join);
        let rule = "with maximal reconvergence only a loop header, a merge block, a continue target or a case may have several predecessors";
        cx.forbid(MAXIMALLY_RECONVERGING, "", rule);
    }
}
