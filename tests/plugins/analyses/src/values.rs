//! Exact liveness, and value numbers by comparing pairs.

use std::collections::{BTreeSet, HashMap};

use spvforge_plugin_api::prelude::*;

fn registers(module: &Module, ty: Id) -> u64 {
    let inst = module.inst(ty);
    match inst.op {
        Op::TypeVoid => 0,
        Op::TypeInt | Op::TypeFloat => inst.literals[0].div_ceil(32).into(),
        Op::TypeStruct => inst.args.iter().map(|&member| registers(module, member)).sum(),
        Op::TypeVector | Op::TypeMatrix | Op::TypeArray => {
            u64::from(module.part_count(ty).unwrap_or(1)) * registers(module, inst.args[0])
        }
        Op::TypePointer | Op::TypeUntypedPointerKHR => {
            let is_physical64 = module.insts(section::MEMORY_MODEL).any(|model| model.literals[0] == 2);
            1 + u64::from(is_physical64 || inst.literals[0] == StorageClass::PhysicalStorageBuffer.0)
        }
        _ => 1,
    }
}

/// The analysis is never below the truth, and equals it where no block has a choice.
pub fn check_pressure(module: &Module, function: Id) -> Result<()> {
    let (cfg, pressure) = (module.cfg(function), module.register_pressure(function));
    let values = module.insts(function).chain(crate::body(module, function));
    let sizes: HashMap<Id, u64> = (values.filter(|inst| !inst.ty.is_none() && inst.op != Op::Variable))
        .map(|inst| (inst.id, registers(module, inst.ty)))
        .collect();
    let size = |live: &BTreeSet<Id>| live.iter().map(|id| sizes[id]).sum::<u64>().min(u32::MAX.into()) as u32;
    let (mut live_in, mut exact) = (cfg.map(BTreeSet::new()), cfg.map([0; 3]));
    let mut is_changing = true;
    while std::mem::take(&mut is_changing) {
        for block in cfg.reachable().rev() {
            let mut live = BTreeSet::new();
            for successor in cfg.successors(block) {
                live.extend(&live_in[successor]);
                let phis = module.phis(cfg.label(successor));
                live.extend(phis.iter().filter_map(|&phi| module.incoming(phi, cfg.label(block))));
            }
            live.retain(|id| sizes.contains_key(id));
            let (live_out, mut peak) = (size(&live), size(&live));
            for id in module.children(cfg.label(block)).into_iter().rev() {
                live.remove(&id);
                if module.op(id) != Op::Phi && !module.has(id, flag::DEBUG) {
                    live.extend(module.args(id).iter().filter(|id| sizes.contains_key(id)));
                }
                peak = peak.max(size(&live));
            }
            exact[block] = [size(&live), live_out, peak];
            is_changing |= live != live_in[block];
            live_in[block] = live;
        }
    }

    let is_straight =
        cfg.blocks().all(|block| cfg.successors(block).len() <= 1 && cfg.predecessors(block).len() <= 1);
    for block in cfg.blocks() {
        let (found, exact) =
            ([pressure.live_in(block), pressure.live_out(block), pressure.peak(block)], exact[block]);
        let holds = if is_straight { found == exact } else { (0..3).all(|at| found[at] >= exact[at]) };
        require!(holds, cfg.label(block), "the pressure is {exact:?}, which {found:?} does not fit");
    }
    let (loops, peak) = (module.loops(function), |block| pressure.peak(block));
    for found in loops.iter() {
        agree!(function, Some(pressure.peak_of(found)), loops.blocks(found).into_iter().map(peak).max());
    }
    agree!(function, Some(pressure.overall_peak()), cfg.blocks().map(peak).max());
    Ok(())
}

/// That equal computations are found. The interpreter checks that equal numbers mean equal values.
pub fn check_numbers(module: &Module, function: Id) -> Result<()> {
    let (cfg, numbers, aliasing) =
        (module.cfg(function), module.value_numbers(function), module.aliasing(function));
    let mut earlier: Vec<(Inst<'_>, Vec<Id>)> = Vec::new();
    for inst in cfg.reachable().flat_map(|block| module.insts(cfg.label(block))) {
        let is_constant_load = inst.op == Op::Load
            && !inst.has(flag::WRITES)
            && aliasing.access(inst.args[0]).is_some_and(|access| aliasing.is_read_only(access.region));
        let is_pure = !inst.has(flag::READS | flag::WRITES | flag::CONVERGENT | flag::DEBUG);
        let is_defined = inst.args.iter().chain([&inst.id]).all(|&id| module.op(id) != Op::Undef);
        if inst.op == Op::Phi || inst.ty.is_none() {
            continue;
        }
        if !(is_defined && (is_pure || is_constant_load)) {
            agree!(inst.id, numbers.number(inst.id), inst.id);
            continue;
        }
        let mut args: Vec<Id> = inst.args.iter().map(|&arg| numbers.number(arg)).collect();
        if crate::machine::is_commutative(inst.op) {
            args.sort();
        }
        let is_alike = |(other, its_args): &&(Inst<'_>, Vec<Id>)| {
            (other.op, other.ty, other.literals, its_args) == (inst.op, inst.ty, inst.literals, &args)
                && module.have_same_decorations(other.id, inst.id)
        };
        agree!(
            inst.id,
            numbers.number(inst.id),
            earlier.iter().find(is_alike).map_or(inst.id, |found| found.0.id)
        );
        earlier.push((inst, args));
    }
    Ok(())
}
