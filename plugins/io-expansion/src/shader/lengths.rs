//! The length of a runtime array, from that of the words that replace it.

use rustc_hash::{FxHashMap, FxHashSet};
use spvforge_plugin_api::prelude::*;

use super::buffers::{binding_of, binding_remark};
use crate::access::Accesses;
use crate::access::place::{InBlock, Place};
use crate::family::Family;
use crate::support::pointers::pointee_of;

pub struct Lengths {
    /// Where to go on looking for a free `SpecId`, if the host states sizes.
    next_id: Option<u32>,
    taken: FxHashSet<u32>,
    /// By binding: the constant with its true size, if it has one.
    sizes: FxHashMap<Option<(u32, u32)>, Option<Id>>,
}

impl Lengths {
    pub fn new(module: &Module, family: &Family) -> Self {
        let constants = module.insts(section::GLOBALS).filter(|_| family.host.first_size_id.is_some());
        let taken =
            constants.filter_map(|inst| Some(module.decoration(inst.id, Decoration::SpecId)?[0])).collect();
        Self { next_id: family.host.first_size_id, taken, sizes: FxHashMap::default() }
    }

    pub fn lower(
        &mut self,
        module: &mut Module,
        accesses: &Accesses<'_>,
        place: &Place<'_>,
        block: &InBlock,
        query: &OwnedInst,
    ) {
        let member = accesses.types.members(module, place.laid.ty)[query.literals[0] as usize];
        let (offset, stride) =
            (member.offset as u32, accesses.types.element(module, member.laid).0.max(1) as u32);
        let is_exact = (offset | stride).is_multiple_of(4);
        let stated = if is_exact { None } else { self.stated_size(module, block) };
        let mut code = accesses.style.before(module, query.id);
        let mut pointer = block.variable;
        if !block.outer.is_empty() {
            // `Blocks::retype` gives the chain its type, once that exists.
            let ty = code.ty(query.args[0]);
            pointer = code.emit(Op::AccessChain, ty, &[&[pointer], &block.outer[..]].concat(), &[]);
            if block.is_non_uniform {
                code.inherit_decorations(pointer, flag::NON_UNIFORM);
            }
        }
        let word = code.word_type(1);
        let words = code.emit(Op::ArrayLength, word, &[pointer], &[0]);
        let mut bytes = code.shl(words, 2);
        if let Some(stated) = stated {
            let is_unset = code.test(Op::IEqual, stated, 0_u32);
            bytes = code.select(is_unset, bytes, stated);
        }
        if offset > 0 {
            let start = code.uint(offset);
            let end = code.umax(bytes, start);
            bytes = code.binary(Op::ISub, end, start);
        }
        let length = if stride.is_power_of_two() {
            code.shr(bytes, stride.ilog2())
        } else {
            code.with(Op::UDiv, bytes, stride)
        };
        let length = code.resize(length, query.ty, false);
        module.replace(query.id, length);
    }

    /// Tells the host, once for each binding, that rounding the buffer up can show in the length.
    fn stated_size(&mut self, module: &mut Module, block: &InBlock) -> Option<Id> {
        let variable = block.variable;
        *self.sizes.entry(binding_of(module, variable)).or_insert_with(|| {
            // One constant cannot serve an array of buffers.
            let is_single = module.op(pointee_of(module, variable)) == Op::TypeStruct;
            let free = self
                .next_id
                .filter(|_| is_single)
                .and_then(|next| (next..=u32::MAX).find(|id| !self.taken.contains(id)));
            let Some(id) = free else {
                let duty =
                    "the length of its array counts the up to 3 bytes by which the range is rounded up";
                module.remark(binding_remark(module, variable, "length-counts-padding", duty));
                return None;
            };
            self.next_id = id.checked_add(1);
            let word = module.int_type(32, false);
            let size =
                module.insert(At::EndOf(section::GLOBALS), Id::NONE, Op::SpecConstant, word, &[], &[0]);
            module.decorate(size, Decoration::SpecId, &[id]);
            let duty = format!(
                "set specialization constant {id} to the size of the range in bytes, before rounding"
            );
            module.remark(binding_remark(module, variable, "state-buffer-size", &duty).with("spec_id", id));
            Some(size)
        })
    }
}
