//! Loop-invariant code motion.

use rustc_hash::{FxHashMap, FxHashSet};
use spvforge_plugin_api::prelude::*;
use spvforge_plugin_api::{Aliasing, Evolution, Loop, Loops, PostDominators};

use super::add_preheader;
use crate::support::edges::may_end_invocation;
use crate::support::edges::must_stay_a_header;
use crate::support::pointers;

/// Each level of a nest looks at the blocks of the levels inside it.
const MAX_DEPTH: u32 = 16;

/// Moves what every iteration computes alike to before the loop, as far as there are registers to hold it.
#[pass]
pub fn hoist_invariants(
    module: &mut Module,
    /// Stop when a loop would need more 32-bit registers than this.
    #[option(default = 128)]
    max_pressure: u32,
) -> Result<()> {
    for function in module.changed_functions() {
        let loops = module.loops(function);
        if loops.is_empty() {
            continue;
        }
        let pressure = module.register_pressure(function);
        let mut hoister = Hoister {
            cfg: module.cfg(function),
            tree: module.dominators(function),
            exits: module.post_dominators(function),
            evolution: module.evolution(function),
            aliasing: module.aliasing(function),
            loops: &loops,
            preheaders: FxHashMap::default(),
        };
        for natural in loops.iter().rev().filter(|&natural| loops.depth(natural) <= MAX_DEPTH) {
            hoister.hoist(module, natural, max_pressure.saturating_sub(pressure.peak_of(natural)));
        }
    }
    Ok(())
}

struct Hoister<'a> {
    cfg: Cfg,
    tree: Dominators,
    exits: PostDominators,
    evolution: Evolution,
    aliasing: Aliasing,
    loops: &'a Loops,
    /// The blocks that the CFG is too old to have, each with the loop that it enters.
    preheaders: FxHashMap<Id, Loop>,
}

/// What a loop may change.
#[derive(Default)]
struct Effects {
    regions: FxHashSet<u32>,
    has_others: bool,
    /// Something other than a terminator may end the invocation.
    may_stop: bool,
    /// The loop may go on until another invocation writes.
    may_wait: bool,
}

impl Hoister<'_> {
    fn contains(&self, natural: Loop, label: Id) -> bool {
        match self.preheaders.get(&label) {
            Some(&entered) => entered != natural && self.loops.contains(natural, self.loops.header(entered)),
            None => self.cfg.find(label).is_some_and(|block| self.loops.contains(natural, block)),
        }
    }

    fn effects(&self, module: &Module, blocks: &[Block]) -> Effects {
        let mut effects = Effects::default();
        for inst in blocks.iter().flat_map(|&block| module.insts(self.cfg.label(block))) {
            let access = self
                .aliasing
                .access(inst.get(Operand::Pointer).unwrap_or_default())
                .filter(|_| matches!(inst.op, Op::Load | Op::Store));
            effects.regions.extend(access.filter(|_| inst.op == Op::Store).map(|access| access.region));
            let is_plain = inst.is_plain_access() && access.is_some_and(|access| !access.is_volatile);
            let synchronises = inst.has(flag::WRITES)
                || inst.has(flag::READS) && inst.has(flag::CONVERGENT)
                || inst.op == Op::Load;
            let is_control = inst.has(flag::TERMINATOR) || inst.op.is_merge();
            effects.has_others |= synchronises && !is_plain && !is_control;
            effects.may_stop |= may_end_invocation(inst.op);
        }
        effects
    }

    fn hoist(&mut self, module: &mut Module, natural: Loop, mut registers: u32) {
        let (blocks, header) = (self.loops.blocks(natural), self.loops.header(natural));
        let [latch] = self.loops.latches(natural, &self.cfg)[..] else { return };
        if must_stay_a_header(module, &self.cfg, header) {
            return;
        }
        let may_wait = self.evolution.trip_count(natural).is_none();
        let effects = Effects { may_wait, ..self.effects(module, &blocks) };
        let has_full_iteration =
            self.evolution.trip_count(natural).is_some_and(|trips| trips.is_exact && trips.back_edges > 0);
        let mut preheader = self.loops.preheader(natural, &self.cfg).map(|block| self.cfg.label(block));
        let mut hoisted = FxHashSet::default();

        // What only some iterations compute may cost more before the loop than in it.
        for block in blocks
            .into_iter()
            .filter(|&block| {
                self.tree.dominates(block, latch) && self.loops.innermost(block) == Some(natural)
            })
            .collect::<Vec<_>>()
        {
            let always_runs =
                !effects.may_stop && (has_full_iteration || self.exits.post_dominates(block, header));
            for id in module.children(self.cfg.label(block)) {
                let inst = module.inst(id);
                let is_ready = |&arg: &Id| !self.contains(natural, module.parent(arg));
                if inst.ty.is_none()
                    || !self.can_move(module, &inst, &effects, always_runs)
                    || !inst.args.iter().all(is_ready)
                {
                    continue;
                }
                let freed =
                    inst.args.iter().filter(|&arg| hoisted.contains(arg) && module.use_count(*arg) == 1);
                let freed: u32 = freed.map(|&arg| size_in_registers(module.type_of(arg))).sum();
                let Some(left) = (registers + freed).checked_sub(size_in_registers(module.type_of(id)))
                else {
                    continue;
                };
                registers = left;
                let preheader = *preheader.get_or_insert_with(|| {
                    let is_inside = |label: Id| self.contains(natural, label);
                    let added = add_preheader(module, self.cfg.label(header), is_inside);
                    self.preheaders.insert(added, natural);
                    added
                });
                module.move_to(id, module.before_exit(preheader));
                hoisted.insert(id);
            }
        }
    }

    fn can_move(&self, module: &Module, inst: &Inst<'_>, effects: &Effects, always_runs: bool) -> bool {
        // Images and samplers stay in the block that uses them, and so everything that takes one does.
        if module.op(inst.ty).is_handle() {
            return false;
        }
        if inst.op != Op::Load {
            return inst.is_speculatable()
                || inst.is_pure() && (always_runs || pointers::is_constant_chain(module, inst));
        }
        let Some(access) = self
            .aliasing
            .access(inst.pointer())
            .filter(|access| inst.is_plain_access() && !access.is_volatile)
        else {
            return false;
        };
        let is_awaited = effects.may_wait && module.may_be_awaited(inst.pointer());
        let is_undisturbed = !effects.regions.contains(&access.region)
            && !is_awaited
            && (!effects.has_others || self.aliasing.is_local(access.region));
        // A descriptor need not be bound unless it is used.
        let has_no_descriptor = matches!(
            module.type_of(access.root).class(),
            Some(
                StorageClass::PushConstant
                    | StorageClass::Input
                    | StorageClass::Private
                    | StorageClass::Function
            )
        );
        (self.aliasing.is_read_only(access.region) || is_undisturbed)
            && (always_runs || access.is_in_bounds && has_no_descriptor)
    }
}

fn size_in_registers(ty: Type<'_>) -> u32 {
    match ty.op {
        Op::TypePointer => 1,
        _ => ty.numeric().map_or(16, |numeric| (numeric.width * numeric.lanes).div_ceil(32)),
    }
}
