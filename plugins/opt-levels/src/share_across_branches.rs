//! What both arms of a branch do is done once, before or after it.

use rustc_hash::FxHashMap;
use spvforge_plugin_api::ValueNumbers;
use spvforge_plugin_api::prelude::*;

use crate::support::edges::code;
use crate::support::pointers;

/// Hoists what both arms of a branch compute, sinks a store that both end with, and shares constant access chains.
#[pass(preserves = ControlFlow)]
pub fn share_across_branches(module: &mut Module) -> Result<()> {
    for function in module.changed_functions() {
        let cfg = module.cfg(function);
        if cfg.len() < 3 {
            continue;
        }
        let (numbers, tree) = (module.value_numbers(function), module.dominators(function));
        // Inner ones first, so that what they share can move on outwards.
        for block in cfg.reachable().rev() {
            if let [left, right] = cfg
                .successors(block)
                .filter(|&arm| cfg.only_predecessor(arm).is_some())
                .collect::<smallvec::SmallVec<[Block; 2]>>()[..]
                && cfg.successors(block).len() == 2
            {
                hoist(module, &numbers, cfg.label(block), [cfg.label(left), cfg.label(right)]);
            }
        }
        for block in cfg.reachable() {
            let arms = cfg
                .predecessors(block)
                .filter(|&arm| arm < block && cfg.is_reachable(arm) && cfg.successors(arm).len() == 1);
            if cfg.predecessors(block).len() >= 2 && arms.clone().count() == cfg.predecessors(block).len() {
                let arms: Args = arms.map(|arm| cfg.label(arm)).collect();
                while sink_store(module, cfg.label(block), &arms).is_some() {}
            }
        }
        share_chains(module, &cfg, &tree, &numbers);
    }
    Ok(())
}

/// The part of the arm that surely runs once it is entered.
fn surely_run(module: &Module, arm: Id) -> impl Iterator<Item = Inst<'_>> {
    let is_handle = |inst: &Inst<'_>| {
        matches!(module.op(inst.ty), Op::TypeImage | Op::TypeSampler | Op::TypeSampledImage)
    };
    let run = code(module, arm).take_while(|inst| inst.op != Op::FunctionCall);
    run.filter(move |inst| !inst.ty.is_none() && (inst.is_pure() || inst.op == Op::Load) && !is_handle(inst))
}

fn hoist(module: &mut Module, numbers: &ValueNumbers, header: Id, [left, right]: [Id; 2]) {
    let mut twins: FxHashMap<Id, Id> =
        surely_run(module, right).map(|inst| (numbers.number(inst.id), inst.id)).collect();
    let pairs: Vec<(Id, Id)> = surely_run(module, left)
        .filter_map(|inst| Some((inst.id, twins.remove(&numbers.number(inst.id))?)))
        .collect();
    for (id, twin) in pairs {
        if module.args(id).iter().all(|&arg| module.parent(arg) != left) {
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
            .filter(|inst| inst.op == Op::Store && pointers::is_plain_access(inst, 0))
    };
    let first = last(arms[0])?.to_owned();
    let [pointer, value] = first.operands();
    let is_alike = |store: &Inst<'_>| {
        store.args[0] == pointer
            && store.literals == &first.literals[..]
            && module.ty(store.args[1]) == module.ty(value)
    };
    let stores: Args =
        arms.iter().map(|&arm| last(arm).filter(is_alike).map(|store| store.id)).collect::<Option<_>>()?;
    let ty = module.ty(value);
    (module.numeric(ty).is_some()
        && module.is_plain_data(ty)
        && !module.is_volatile(pointer)
        && !module.uses_decoration(Decoration::Coherent))
    .then_some(())?;

    let incoming: Args =
        stores.iter().zip(arms).flat_map(|(&store, &arm)| [module.args(store)[1], arm]).collect();
    let phi = module.add_phi(join, ty, &incoming);
    module.set_arg(first.id, 1, phi);
    module.move_to(first.id, module.after_head(join));
    stores[1..].iter().for_each(|&store| module.remove(store));
    Some(())
}

/// A constant address costs nothing to compute early, and takes no register.
fn share_chains(module: &mut Module, cfg: &Cfg, tree: &Dominators, numbers: &ValueNumbers) {
    let mut shared: FxHashMap<Id, (Id, Block)> = FxHashMap::default();
    for block in cfg.reachable() {
        let chains: Args = module
            .insts(cfg.label(block))
            .filter(|inst| pointers::is_constant_chain(module, inst))
            .map(|inst| inst.id)
            .collect();
        for chain in chains {
            let (first, home) = shared.entry(numbers.number(chain)).or_insert((chain, block));
            if *first != chain {
                if !tree.dominates(*home, block) {
                    *home = Block::ENTRY;
                    module.move_to(*first, module.before_exit(cfg.label(Block::ENTRY)));
                }
                module.replace(chain, *first);
            }
        }
    }
}
