//! Value numbering: one walk down the dominator tree, in which an instruction gives way to an equal one above it.

mod memory;

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};
use spvforge_plugin_api::prelude::*;

use crate::support::digest::digest;
use memory::Memory;

const DECORATIONS: u32 =
    flag::RELAXED_PRECISION | flag::NO_CONTRACTION | flag::NON_UNIFORM | flag::OTHER_DECORATION;

/// Removes repeated computations and loads, forwards stores to loads, and drops stores that are overwritten or
/// change nothing.
#[pass(preserves = ControlFlow)]
pub fn number_values(module: &mut Module) -> Result<()> {
    let (mut available, mut conditions) = (FxHashMap::default(), IdMap::default());
    let mut insts = Vec::with_capacity(64);
    for function in module.changed_functions() {
        let (cfg, tree) = (module.cfg(function), module.dominators(function));
        let mut memory = Memory::new(module, function, &cfg, &tree);
        // Clearing takes time in proportion to the capacity, which one large function must not leave behind.
        available.clear();
        available.shrink_to(256 + 16 * cfg.len());
        available.reserve(48 + 3 * cfg.len());
        conditions.clear();
        let mut numbering = Numbering { tree: &tree, available: &mut available, conditions: &mut conditions };
        for block in tree.preorder() {
            numbering.learn_condition(module, &cfg, block);
            memory.enter(block);
            module.children_into(cfg.label(block), &mut insts);
            for id in insts.drain(..) {
                let inst = module.inst(id);
                match inst.op {
                    _ if inst.has(flag::DEBUG | flag::REMOVED) => {}
                    Op::Phi => numbering.visit(module, &mut memory, id, block),
                    Op::BranchConditional => numbering.apply_condition(module, id, block),
                    _ if inst.has(flag::READS | flag::WRITES) => memory.visit(module, id),
                    Op::Select => {
                        numbering.apply_condition(module, id, block);
                        numbering.visit(module, &mut memory, id, block);
                    }
                    _ => numbering.visit(module, &mut memory, id, block),
                }
            }
        }
    }
    Ok(())
}

struct Numbering<'a> {
    tree: &'a Dominators,
    /// By hash. In pre-order, an entry that does not dominate the current block never will again.
    available: &'a mut FxHashMap<u64, (Id, Block)>,
    /// What a condition is in the blocks that this one dominates.
    conditions: &'a mut IdMap<(bool, Block)>,
}

impl Numbering<'_> {
    fn learn_condition(&mut self, module: &Module, cfg: &Cfg, block: Block) {
        let Some(branch) = cfg.only_predecessor(block).map(|from| module.terminator(cfg.label(from))) else {
            return;
        };
        if let (Op::BranchConditional, &[condition, if_true, if_false]) = (branch.op, branch.args)
            && if_true != if_false
            && !module.is_global(condition)
        {
            self.conditions.insert(condition, (if_true == cfg.label(block), block));
        }
    }

    fn apply_condition(&self, module: &mut Module, id: Id, block: Block) {
        if let Some(&(value, _)) = self
            .conditions
            .get(module.inst(id).condition())
            .filter(|(_, since)| self.tree.dominates(*since, block))
        {
            let constant = module.boolean(value);
            module.set(id, Operand::Condition, constant);
        }
    }

    fn visit(&mut self, module: &mut Module, memory: &mut Memory<'_>, id: Id, block: Block) {
        order_declared_operands(module, id);
        let inst = module.inst(id);
        if inst.ty.is_none() {
            return;
        }
        if inst.op == Op::Undef {
            let shared = module.undef(inst.ty);
            return memory.replace(module, id, shared);
        }
        // These depend on the block that they are in, or may not be used outside it.
        let is_pinned =
            inst.has(flag::CONVERGENT) || matches!(inst.op, Op::Phi | Op::SampledImage | Op::Image);
        let contents = if inst.op == Op::Phi {
            FxBuildHasher.hash_one((inst.ty, sorted_incoming(&inst)))
        } else {
            digest(&inst)
        };
        let place = if is_pinned { u64::from(block.0) + 1 } else { 0 };
        let key = contents ^ (place << 16 | u64::from(inst.flags & DECORATIONS));
        let entry = self.available.entry(key).or_insert((id, block));
        let (earlier, home) = *entry;
        let is_in_reach = || if is_pinned { home == block } else { self.tree.dominates(home, block) };
        if earlier != id && is_in_reach() && are_equal(module, &module.inst(earlier), &inst) {
            memory.replace(module, id, earlier);
        } else {
            *entry = (id, block);
        }
    }
}

/// Only the host knows which of a vendor's instructions commute, so their twins are made equal here.
#[inline]
fn order_declared_operands(module: &mut Module, id: Id) {
    let inst = module.inst(id);
    if module.declaration_of(&inst).is_some_and(|declared| declared.is_commutative)
        && !inst.inputs()[..2].is_sorted()
    {
        let (mut args, first) = (Args::from(inst.args), inst.args.len() - inst.inputs().len());
        args.swap(first, first + 1);
        module.set_args(id, &args);
    }
}

/// A phi's own value counts as the same in any phi.
fn sorted_incoming(phi: &Inst<'_>) -> smallvec::SmallVec<[(Id, Id); 4]> {
    let mut pairs: smallvec::SmallVec<_> =
        phi.incoming().map(|(value, from)| (from, if value == phi.id { Id::NONE } else { value })).collect();
    pairs.sort_unstable();
    pairs
}

pub(crate) fn are_equal(module: &Module, a: &Inst<'_>, b: &Inst<'_>) -> bool {
    let has_same_args = match (a.args, b.args) {
        _ if a.op == Op::Phi && b.op == Op::Phi => sorted_incoming(a) == sorted_incoming(b),
        (&[x, y], &[v, w]) if a.op.is_commutative() => (x, y) == (v, w) || (x, y) == (w, v),
        _ => a.args == b.args,
    };
    (a.op, a.ty, a.literals, a.flags & DECORATIONS) == (b.op, b.ty, b.literals, b.flags & DECORATIONS)
        && has_same_args
        && (!a.has(flag::OTHER_DECORATION) || module.have_same_decorations(a.id, b.id))
}
