//! What both arms of a branch do is done once, before or after it.

use rustc_hash::{FxBuildHasher, FxHashMap};
use spvforge_plugin_api::ValueNumbers;
use spvforge_plugin_api::prelude::*;
use spvforge_plugin_api::ssa::MAX_PHI_EDGES;

use crate::number_values::are_equal;
use crate::support::digest::digest;
use crate::support::edges::may_end_invocation;
use crate::support::pointers;

/// Hoists what both arms of a branch compute, sinks a store that both end with, and shares constant access chains.
#[pass(preserves = ControlFlow)]
pub fn share_across_branches(module: &mut Module) -> Result<()> {
    let mut digests = Vec::new();
    for function in module.changed_functions() {
        let cfg = module.cfg(function);
        if cfg.len() < 3 {
            continue;
        }
        // Few branches have anything to share, so most functions need no numbers.
        let mut numbers = None;
        // Inner ones first, so that what they share can move on outwards.
        for block in cfg.reachable().rev() {
            if let [left, right] = cfg
                .successors(block)
                .filter(|&arm| cfg.only_predecessor(arm).is_some())
                .collect::<smallvec::SmallVec<[Block; 2]>>()[..]
                && cfg.successors(block).len() == 2
            {
                let arms = [cfg.label(left), cfg.label(right)];
                if may_have_twins(module, arms, &mut digests) {
                    let numbers = numbers.get_or_insert_with(|| module.value_numbers(function));
                    hoist(module, numbers, cfg.label(block), arms);
                }
            }
        }
        for block in cfg.reachable() {
            let arms = cfg
                .predecessors(block)
                .filter(|&arm| arm < block && cfg.is_reachable(arm) && cfg.successors(arm).len() == 1);
            if (2..=MAX_PHI_EDGES).contains(&cfg.predecessors(block).len())
                && arms.clone().count() == cfg.predecessors(block).len()
            {
                let arms: Args = arms.map(|arm| cfg.label(arm)).collect();
                while sink_store(module, cfg.label(block), &arms).is_some() {}
            }
        }
        share_chains(module, function, &cfg);
    }
    Ok(())
}

/// The part of the arm that surely runs once it is entered.
fn surely_run(module: &Module, arm: Id) -> impl Iterator<Item = Inst<'_>> {
    let run = module.label(arm).code().take_while(|inst| !may_end_invocation(inst.op));
    run.filter(move |inst| {
        !inst.ty.is_none() && (inst.is_pure() || inst.op == Op::Load) && !module.op(inst.ty).is_handle()
    })
}

/// Whether the arms may do the same with values from before the branch. Anything else that they share follows
/// from such a pair.
fn may_have_twins(module: &Module, [left, right]: [Id; 2], digests: &mut Vec<u64>) -> bool {
    use StorageClass as C;
    let may_be_constant = |pointer: Id| {
        let class = module.type_of(pointer).class();
        matches!(class, Some(C::Input | C::UniformConstant | C::PushConstant | C::Uniform))
    };
    let leaders = |arm: Id| {
        let is_leader = move |inst: &Inst<'_>| {
            inst.args.iter().all(|&arg| module.parent(arg) != arm)
                && (inst.op != Op::Load || may_be_constant(inst.pointer()))
        };
        surely_run(module, arm).filter(is_leader).map(|inst| digest(&inst))
    };
    digests.clear();
    digests.extend(leaders(right));
    digests.sort_unstable();
    !digests.is_empty() && leaders(left).any(|digest| digests.binary_search(&digest).is_ok())
}

fn hoist(module: &mut Module, numbers: &ValueNumbers, header: Id, [left, right]: [Id; 2]) {
    let mut twins: FxHashMap<Id, Id> =
        surely_run(module, right).map(|inst| (numbers.number(inst.id), inst.id)).collect();
    let pairs: Vec<(Id, Id)> = surely_run(module, left)
        .filter_map(|inst| Some((inst.id, twins.remove(&numbers.number(inst.id))?)))
        .collect();
    for (id, twin) in pairs {
        let inst = module.inst(id);
        if inst.args.iter().all(|&arg| module.parent(arg) != left) && !module.needs_uniformity(&inst) {
            module.move_to(id, module.before_exit(header));
            module.replace(twin, id);
        }
    }
}

/// If every arm ends by storing to one place, they store a phi after they have joined.
fn sink_store(module: &mut Module, join: Id, arms: &[Id]) -> Option<()> {
    let last = |arm: Id| {
        let before = std::iter::successors(Some(module.terminator(arm)), |inst| {
            Some(module.inst(inst.previous.some()?))
        });
        before
            .skip(1)
            .find(|inst| !inst.has(flag::DEBUG))
            .filter(|inst| inst.op == Op::Store && inst.is_plain_access())
    };
    let first = last(arms[0])?.to_owned();
    let [pointer, value] = first.operands();
    let is_alike = |store: &Inst<'_>| {
        store.pointer() == pointer
            && store.literals == &first.literals[..]
            && module.ty(store.object()) == module.ty(value)
            && module.can_be_joined(store.object())
    };
    let stores: Args =
        arms.iter().map(|&arm| last(arm).filter(is_alike).map(|store| store.id)).collect::<Option<_>>()?;
    // A GPU would have to wait for the load before it leaves the arm.
    let is_awaited = |&store: &Id| {
        let stored = module.inst(module.inst(store).object());
        stored.op == Op::Load && stored.parent == module.parent(store)
    };
    let stays_in_registers = matches!(
        module.type_of(pointer).class(),
        Some(StorageClass::Output | StorageClass::Function | StorageClass::Private)
    );
    if module.is_shader() && !stays_in_registers && stores.iter().any(is_awaited) {
        return None;
    }
    let ty = module.ty(value);
    (module.numeric(ty).is_some()
        && !module.is_volatile(pointer)
        && !module.needs_uniformity(&module.inst(first.id)))
    .then_some(())?;

    let incoming: Args =
        stores.iter().zip(arms).flat_map(|(&store, &arm)| [module.inst(store).object(), arm]).collect();
    let phi = module.add_phi(join, ty, &incoming);
    let precision = module.inst(pointer).flags | module.pointer_root(pointer).flags;
    module.inherit_decorations(phi, precision & flag::RELAXED_PRECISION);
    module.set(first.id, Operand::Object, phi);
    module.move_to(first.id, module.after_head(join));
    stores[1..].iter().for_each(|&store| module.remove(store));
    Some(())
}

/// A constant address costs nothing to compute early, and takes no register.
fn share_chains(module: &mut Module, function: Id, cfg: &Cfg) {
    let mut chains = Vec::new();
    for block in cfg.reachable() {
        let is_wanted =
            |inst: &Inst<'_>| inst.op.is_access_chain() && pointers::is_constant_chain(module, inst);
        module.insts(cfg.label(block)).filter(is_wanted).for_each(|inst| chains.push((inst.id, block)));
    }
    let mut shared = FxHashMap::with_capacity_and_hasher(chains.len(), FxBuildHasher);
    let mut tree = None;
    for (chain, block) in chains {
        let inst = module.inst(chain);
        let key = (digest(&inst), inst.has(flag::RELAXED_PRECISION), inst.has(flag::NON_UNIFORM));
        let (first, home) = shared.entry(key).or_insert((chain, block));
        if *first != chain && are_equal(module, &module.inst(*first), &inst) {
            if !tree.get_or_insert_with(|| module.dominators(function)).dominates(*home, block) {
                *home = Block::ENTRY;
                module.move_to(*first, module.before_exit(cfg.label(Block::ENTRY)));
            }
            module.replace(chain, *first);
        }
    }
}
