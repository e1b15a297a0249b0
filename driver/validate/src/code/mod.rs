//! The rules of the instructions that compute, beyond the tables of their types.

mod atomics;
mod chains;
mod composites;
mod control;
mod conversions;
mod cooperative;
mod debug;
mod extended;
mod groups;
mod image_operands;
mod images;
mod memory;
mod numbers;
mod ordering;
mod pointers;
mod uses;

use spvforge_ir::grammar::{Op, OpClass};
use spvforge_ir::{Id, Inst};

use crate::context::Context;
use crate::fault::Check;
use crate::signature::{arithmetic, core, rays};
use crate::stages;
use crate::walk::Walk;
pub(crate) use composites::check_constituents;
pub(crate) use control::check_reconvergence;
pub(crate) use cooperative::scope_of_matrix;
pub(crate) use ordering::check_execution_scope;
pub(crate) use pointers::{Flow, Roots};
pub(crate) use uses::check_operands;

#[inline(always)]
pub(crate) fn check(walk: &mut Walk<'_, '_>, id: Id, inst: Inst<'_>) -> Check {
    let cx = walk.cx;
    match inst.op {
        Op::Label | Op::Branch => return Ok(()),
        Op::Load => return memory::check_load(walk, id, inst),
        Op::Store => return memory::check_store(walk, id, inst),
        Op::AccessChain | Op::InBoundsAccessChain => return chains::check(walk, inst),
        Op::ExtInst | Op::ExtInstWithForwardRefsKHR => return extended::check(cx, id, inst),
        _ => {}
    }
    check_signature(cx, inst, cx.must_recheck_types)?;
    match inst.op.class() {
        OpClass::Arithmetic | OpClass::Bit | OpClass::RelationalAndLogical => numbers::check(cx, inst),
        OpClass::Conversion => conversions::check(cx, inst),
        OpClass::Composite => composites::check(cx, inst),
        OpClass::Memory => memory::check(walk, id, inst),
        _ if matches!(inst.op, Op::CooperativeMatrixLoadNV | Op::CooperativeMatrixStoreNV) => {
            memory::check(walk, id, inst)
        }
        class => {
            stages::limit_instruction(cx, inst.op);
            match class {
                OpClass::ControlFlow | OpClass::Function | OpClass::Miscellaneous => {
                    control::check(walk, id, inst)
                }
                OpClass::Image => images::check(cx, inst),
                OpClass::Atomic => atomics::check(cx, inst),
                _ => groups::check(cx, inst),
            }
        }
    }
}

/// For the operation inside an `OpSpecConstantOp`, which the verifier does not look into.
pub(crate) fn check_specialized(cx: &Context<'_>, inst: Inst<'_>) -> Check {
    check_signature(cx, inst, true)?;
    match inst.op.class() {
        OpClass::Conversion => conversions::check(cx, inst),
        OpClass::Composite => composites::check_in_full(cx, inst),
        _ => Ok(()),
    }
}

#[inline(always)]
fn check_signature(cx: &Context<'_>, inst: Inst<'_>, is_in_full: bool) -> Check {
    if is_in_full && let Some(row) = arithmetic::signature(inst.op) {
        row.check(cx, inst.ty, inst.args)?;
    }
    core::signature(inst.op)
        .or_else(|| rays::signature(inst.op))
        .map_or(Ok(()), |row| row.check(cx, inst.ty, inst.args))
}
