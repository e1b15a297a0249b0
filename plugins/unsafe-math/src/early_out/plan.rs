//! Decides whether a trigger pays, and what goes above the branch and into each arm.

use rustc_hash::{FxHashMap, FxHashSet};
use spvforge_plugin_api::prelude::*;
use spvforge_plugin_api::rules::Cost;

use super::triggers::Trigger;
use super::zeros::{self, Zero, Zeros, is_maximum_with_zero};
use crate::editor::Editor;

/// How many instructions after a trigger are looked at.
const WINDOW: usize = 512;
/// The most uses that the quick estimate follows.
const MAX_FOLLOWED: usize = 64;

pub struct Plan {
    pub trigger: Trigger,
    /// The region runs from the trigger to here.
    pub last: Id,
    /// The part of the region that goes above the branch. Each list is in block order.
    pub hoisted: Vec<Id>,
    /// The rest, which becomes the costly arm.
    pub costly: Vec<Id>,
    /// What the zero arm needs a copy of.
    pub copied: Vec<Id>,
    /// What is used after the region.
    pub escaping: Vec<Id>,
    pub zeros: Zeros,
}

/// In scalar operations, as a GPU runs them.
fn weight(module: &Module, inst: &Inst<'_>) -> u32 {
    match inst.op {
        Op::Store => 1,
        Op::AccessChain | Op::InBoundsAccessChain | Op::SampledImage | Op::Image => 0,
        op if op.class() == OpClass::Composite => 0,
        _ => Cost::of(module, &[inst.id]).lanes,
    }
}

/// Whether the instruction can be neither in an arm nor above the branch: a barrier, a subgroup operation, a call.
fn ends_region(editor: &Editor<'_>, inst: &Inst<'_>) -> bool {
    let is_plain_store = inst.op == Op::Store && !inst.has(flag::CONVERGENT);
    let sees_other_invocations = inst.has(flag::CONVERGENT) && inst.has(flag::READS);
    inst.has(flag::WRITES) && !is_plain_store || sees_other_invocations || editor.policy.is_invariant(inst.id)
}

/// Whether the instruction does the same before a store as after it.
fn can_pass_stores(module: &Module, inst: &Inst<'_>) -> bool {
    use StorageClass as S;
    let reads_constant = || {
        matches!(
            module.type_of(inst.pointer()).class(),
            Some(S::Input | S::PushConstant | S::UniformConstant)
        )
    };
    module.is_removable(inst) && (!inst.has(flag::READS) || inst.op == Op::Load && reads_constant())
}

/// Follows uses to see whether enough could become zero. That spares most triggers the walk through the block.
fn may_zero_enough(editor: &Editor<'_>, trigger: &Trigger, seeds: &Zeros) -> bool {
    let module = &*editor.module;
    let (mut zeros, mut pending) = (seeds.clone(), trigger.seeds.clone());
    let (block, mut followed, mut lanes) = (module.parent(trigger.position), 0, 0);
    while let Some(value) = pending.pop() {
        followed += module.use_count(value) as usize;
        if followed > MAX_FOLLOWED || lanes > trigger.min_zeros {
            return true;
        }
        for user in module.users(value) {
            if user.parent == block
                && !zeros.contains_key(&user.id)
                && let Some(zero) = zeros::infer(editor, &zeros, &user)
            {
                zeros.insert(user.id, zero);
                pending.push(user.id);
                lanes += weight(module, &user);
            }
        }
    }
    lanes > trigger.min_zeros
}

impl Plan {
    pub fn new(editor: &Editor<'_>, trigger: Trigger) -> Option<Self> {
        let module = &*editor.module;
        let mut zeros: Zeros =
            trigger.seeds.iter().map(|&seed| (seed, zeros::of_seed(module, seed))).collect();
        may_zero_enough(editor, &trigger, &zeros).then_some(())?;

        let following = std::iter::successors(Some(module.inst(trigger.position)), |inst| {
            inst.next.some().map(|next| module.inst(next))
        });
        let is_exit = |inst: &Inst<'_>| inst.has(flag::TERMINATOR) || inst.op.is_merge();
        let window: Vec<Inst<'_>> = following
            .skip(1)
            .filter(|inst| !inst.has(flag::DEBUG))
            .take_while(|inst| !is_exit(inst))
            .take(WINDOW)
            .collect();
        let mut length = 0;
        for (inst, count) in window.iter().take_while(|inst| !ends_region(editor, inst)).zip(1..) {
            if let Some(zero) = zeros::infer(editor, &zeros, inst) {
                zeros.insert(inst.id, zero);
                length = count;
            }
        }
        let (region, after) = window.split_at(length);
        let (hoisted, costly, copied, escaping) = Default::default();
        let mut plan = Self { trigger, last: region.last()?.id, hoisted, costly, copied, escaping, zeros };
        plan.distribute(editor, region)?;

        let total =
            |ids: &mut dyn Iterator<Item = Id>| ids.map(|id| weight(module, &module.inst(id))).sum::<u32>();
        let folded = || plan.costly.iter().copied().filter(|id| plan.zeros.contains_key(id));
        let remaining = plan.copied.iter().copied().chain(after.iter().map(|inst| inst.id));
        let is_free = |id: &Id| zeros::passed_through(editor, &plan.zeros, &module.inst(*id)).is_some();
        let needed = total(&mut remaining.filter(|id| !is_free(id)).chain(plan.hoisted.iter().copied()));
        let pays = total(&mut folded()) > plan.trigger.min_zeros
            && total(&mut folded().filter(|&id| is_maximum_with_zero(module, id))) >= plan.trigger.min_maxima
            && needed * plan.trigger.ratio <= total(&mut window.iter().map(|inst| inst.id));
        pays.then_some(plan)
    }

    /// `None` if something that must go above the branch cannot.
    fn distribute(&mut self, editor: &Editor<'_>, region: &[Inst<'_>]) -> Option<()> {
        let module = &*editor.module;
        let mut inner_uses: FxHashMap<Id, u32> = FxHashMap::default();
        region.iter().flat_map(|inst| inst.args).for_each(|&arg| *inner_uses.entry(arg).or_default() += 1);
        let first_effect = region.iter().position(|inst| !module.is_removable(inst)).unwrap_or(region.len());
        let (mut needed_above, mut needed_by_zero) = (FxHashSet::<Id>::default(), FxHashSet::<Id>::default());
        for (at, inst) in region.iter().enumerate().rev() {
            let escapes = module.use_count(inst.id) > inner_uses.get(&inst.id).copied().unwrap_or(0);
            // Derivatives need the neighbours to take part. Pointers, images and their like cannot meet in a phi.
            if inst.has(flag::CONVERGENT)
                || escapes && !module.can_be_joined(inst.id)
                || needed_above.contains(&inst.id)
            {
                (at < first_effect || can_pass_stores(module, inst)).then_some(())?;
                needed_above.extend(inst.args);
                self.hoisted.push(inst.id);
                continue;
            }
            self.costly.push(inst.id);
            self.escaping.extend(escapes.then_some(inst.id));
            let is_needed = escapes || needed_by_zero.contains(&inst.id) || !module.is_removable(inst);
            if is_needed && self.zeros.get(&inst.id) != Some(&Zero::Folded) {
                needed_by_zero.extend(inst.args);
                self.copied.push(inst.id);
            }
        }
        [&mut self.hoisted, &mut self.costly, &mut self.copied, &mut self.escaping]
            .into_iter()
            .for_each(|list| list.reverse());
        Some(())
    }
}
