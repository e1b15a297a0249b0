//! Stores to one word, between two points where invocations may synchronise.
//!
//! One sinks to the next and joins it, unless something between may touch its bytes. And if together they
//! fill the word, any other invocation that touched it would race, so none of them needs atomics.

use std::ops::Range;

use rustc_hash::FxHashMap;
use spvforge_plugin_api::prelude::*;

use super::Accesses;
use super::cells::Key;
use super::place::Place;
use super::store::Target;
use crate::support::code::Code;
use crate::support::pointers::{self};
use crate::support::types::Types;

/// How many words may wait for more bytes at once.
const MAX_OPEN: usize = 16;
/// How far back to follow a pointer.
const MAX_STEPS: usize = 16;

/// The memory that an access may touch.
#[derive(Clone)]
pub struct Footprint {
    class: StorageClass,
    /// A variable or parameter, and whether no other one can reach its memory.
    object: Option<(Id, bool)>,
    /// A base, and offsets from it.
    bytes: Option<(u32, Range<i64>)>,
}

impl Footprint {
    pub fn of_run(module: &Module, types: &Types, place: &Place<'_>, run: &Range<i64>) -> Self {
        let offsets = place.spot.offset.wrapping_add(run.start)..place.spot.offset.wrapping_add(run.end);
        Self { bytes: Some((place.spot.base, offsets)), ..Self::of_pointer(module, types, place.root) }
    }

    pub fn of_pointer(module: &Module, types: &Types, pointer: Id) -> Self {
        let base = |&id: &Id| {
            Some(module.inst(id))
                .filter(|inst| pointers::derives_pointer(module, inst))
                .and_then(|inst| inst.pointer_source())
        };
        let root = std::iter::successors(Some(pointer), base).take(MAX_STEPS).last().unwrap_or(pointer);
        let class = match module.type_of(root).class().unwrap_or(StorageClass::Generic) {
            StorageClass::Uniform
            | StorageClass::PhysicalStorageBuffer
            | StorageClass::ShaderRecordBufferKHR => StorageClass::StorageBuffer,
            class => class,
        };

        let is_exclusive = match module.op(root) {
            // A buffer can be bound twice.
            Op::Variable if class == StorageClass::StorageBuffer => Some(is_restricted(module, types, root)),
            Op::Variable => Some(!module.has_capability(Capability::WorkgroupMemoryExplicitLayoutKHR)),
            Op::FunctionParameter => {
                module.has_parameter_attribute(root, FunctionParameterAttribute::NoAlias).then_some(true)
            }
            _ => None,
        };
        Self { class, object: is_exclusive.map(|is_exclusive| (root, is_exclusive)), bytes: None }
    }

    fn may_overlap(&self, other: &Self) -> bool {
        if let (Some((base, a)), Some((other_base, b))) = (&self.bytes, &other.bytes)
            && base == other_base
        {
            return a.start < b.end && b.start < a.end;
        }
        let are_apart = self.object.zip(other.object).is_some_and(|(a, b)| a.0 != b.0 && (a.1 || b.1));
        !are_apart
            && (self.class == other.class || [self.class, other.class].contains(&StorageClass::Generic))
    }
}

/// glslang says so of each member.
fn is_restricted(module: &Module, types: &Types, buffer: Id) -> bool {
    module.uses_decoration(Decoration::Restrict)
        && (module.has_decoration(buffer, Decoration::Restrict)
            || types.is_restricted(module, module.type_of(buffer).pointee().id))
}

/// Some bytes of one word.
pub struct Write<'a> {
    pub key: Key,
    pub footprint: Footprint,
    pub target: Target<'a>,
    pub mask: u32,
    /// Zero outside the mask.
    pub bits: Id,
    /// The last of the stores that it stands for. It is made there.
    pub store: Id,
}

#[derive(Default)]
pub struct Writes<'a> {
    all: Vec<Write<'a>>,
    /// Those of `all` that may still sink.
    open: Vec<usize>,
    /// The stores to remove once the writes are made.
    pub replaced: Vec<Id>,
}

impl<'a> Writes<'a> {
    /// No write sinks past an access to these bytes.
    pub fn keep_order_with(&mut self, footprint: impl FnOnce() -> Footprint) {
        if !self.open.is_empty() {
            let footprint = footprint();
            self.open.retain(|&index| !self.all[index].footprint.may_overlap(&footprint));
        }
    }

    pub fn add(&mut self, code: &mut Code<'_>, mut write: Write<'a>) {
        let joins = |earlier: &Write<'_>| {
            earlier.key == write.key && earlier.target.operands == write.target.operands
        };
        let earlier =
            self.open.iter().position(|&index| joins(&self.all[index])).map(|at| self.open.remove(at));
        self.keep_order_with(|| write.footprint.clone());
        let index = earlier.unwrap_or(self.all.len());
        match self.all.get_mut(index) {
            Some(earlier) => {
                let overlaps = earlier.mask & write.mask != 0;
                let kept = if overlaps { code.and(earlier.bits, !write.mask) } else { earlier.bits };
                (write.bits, write.mask) = (code.or(kept, write.bits), write.mask | earlier.mask);
                let bytes =
                    i64::from(write.mask.trailing_zeros() / 8)..i64::from(4 - write.mask.leading_zeros() / 8);
                let start = write.key.offset;
                write.footprint.bytes =
                    Some((write.key.base, start.wrapping_add(bytes.start)..start.wrapping_add(bytes.end)));
                *earlier = write;
            }
            None => self.all.push(write),
        }
        if self.all[index].mask != u32::MAX {
            if self.open.len() == MAX_OPEN {
                self.open.remove(0);
            }
            self.open.push(index);
        }
    }
}

impl Accesses<'_> {
    pub(super) fn emit_writes(&mut self, module: &mut Module) -> Result<()> {
        let Writes { all, replaced, .. } = std::mem::take(&mut self.writes);
        let mut covered = FxHashMap::<Key, u32>::default();
        all.iter().for_each(|write| *covered.entry(write.key).or_default() |= write.mask);
        for write in all {
            let mut code = self.style.before(module, write.store);
            let mask = code.uint(write.mask);
            self.write_masked(
                &mut code,
                write.target,
                [mask, write.bits],
                covered[&write.key] == u32::MAX,
                write.store,
            )?;
        }
        replaced.into_iter().for_each(|store| module.remove(store));
        Ok(())
    }
}
