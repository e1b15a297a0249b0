//! Shaders. Their pointers cannot be cast, so a variable with narrow members is retyped as words, and each
//! access chain into it becomes an offset.

mod blocks;
mod buffer_blocks;
pub mod buffers;
mod by_parts;
mod chains;
mod cooperative;
mod lengths;
mod rounding;
mod scratch;
mod stage;

use spvforge_plugin_api::prelude::*;

use crate::family::{Family, Mode, NarrowLoad};
use crate::limits::{self, Usage};
use crate::read_only;
use crate::support::pointers::{self};
use crate::support::types::{Types, holds};
use crate::support::walk;
use blocks::Blocks;
use scratch::Scratch;

const SHARED: &[StorageClass] = &[StorageClass::Workgroup];
const PRIVATE: &[StorageClass] = &[StorageClass::Function, StorageClass::Private];

pub fn lower(module: &mut Module, family: &Family, types: &Types) -> Result<()> {
    let (usage, variables) = (Usage::of(module), module.globals(Op::Variable));
    usage.check_images(module, family, types)?;
    buffers::check_limits(module, family, types, &variables)?;
    let widened = Types::once_widened(module, family.widened);
    usage.check_total(module, family, &widened, &family.private, PRIVATE)?;
    if let Some(variable) = usage.first_in(module, PRIVATE).filter(|_| family.private.mode != Mode::Hardware)
    {
        let cause = "the device has no private memory, and a shader's cannot be emulated";
        return Err(family.refusal(pointers::first_user(module, variable), "private.mode", cause));
    }
    if family.marks_read_only {
        read_only::mark_buffers(module, types, &variables);
    }

    let mut blocks = Blocks::default();
    buffers::plan(module, family, types, &variables, &mut blocks)?;
    let fits = |types| usage.check_total(module, family, types, &family.local, SHARED);
    let mut scratch = None;
    if let Some(variable) = usage.first_in(module, SHARED) {
        limits::check_mode(module, family, &family.local, variable)?;
    }
    if usage.first_in(module, SHARED).is_some()
        && (family.local.mode == Mode::Emulated || family.host.binds_scratch && fits(types).is_err())
    {
        scratch = Some(Scratch::plan(module, family, types, &mut blocks)?);
    } else {
        fits(types)?;
        let is_widening_allowed = family.local.narrow_load != NarrowLoad::Extract && fits(&widened).is_ok();
        blocks.plan_shared(module, family, types, &variables, is_widening_allowed)?;
    }

    let declares_narrow = module.insts(section::GLOBALS).any(|inst| {
        matches!(inst.op, Op::TypeInt | Op::TypeFloat) && types.holds(module, inst.id) & holds::NARROW != 0
    });
    if declares_narrow || scratch.is_some() {
        expand_copies(module, types, scratch.is_some());
        chains::lower(module, family, types, &blocks, scratch.as_ref())?;
        blocks.retype(module, types);
        by_parts::split_native_accesses(module, family, types)?;
        stage::widen_interface(module, family, types, &variables)?;
        rounding::spell_out(module, family);
    }
    if family.global.narrow_load != NarrowLoad::Native {
        buffer_blocks::use_before_version_1_3(module);
    }
    Ok(())
}

/// The two sides of a copy may now be stored in different ways.
fn expand_copies(module: &mut Module, types: &Types, has_scratch: bool) {
    let may_change = |&pointer: &Id| {
        let is_private = module.type_of(pointer).class().is_some_and(|class| PRIVATE.contains(&class));
        let facts = types.target(module, pointer);
        facts.holds & holds::NARROW != 0 || !is_private && (has_scratch || facts.holds & holds::UNSIZED == 0)
    };
    for copy in walk::chosen(module, |inst| {
        inst.op == Op::CopyMemory && [inst.target(), inst.source()].iter().any(may_change)
    }) {
        module.expand_copy(copy);
    }
}
