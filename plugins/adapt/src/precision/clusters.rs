//! Relaxed instructions that feed one another become halves together, or not at all.

use rustc_hash::FxHashSet;
use spvforge_plugin_api::prelude::*;

use super::{is_single, moves};

/// Those of the candidates whose cluster would convert more lanes than it computes.
pub fn unprofitable(module: &Module, candidates: &[Id]) -> Vec<Id> {
    let (mut is_candidate, mut is_seen, mut found) = (IdSet::default(), IdSet::default(), Vec::new());
    is_candidate.extend(candidates.iter().copied());
    for &start in candidates {
        let (mut cluster, mut next) = (Vec::from_iter(is_seen.insert(start).then_some(start)), 0);
        let (mut computed, mut converted) = (0, FxHashSet::default());
        while let Some(inst) = cluster.get(next).map(|&id| module.inst(id)) {
            next += 1;
            computed += if moves(inst.op) { 0 } else { lanes(module, inst.id) };
            let operands = inst.args.iter().map(|&arg| (arg, arg));
            for (value, neighbour) in operands.chain(module.users(inst.id).map(|user| (inst.id, user.id))) {
                if !is_single(module, module.ty(value)) {
                } else if is_candidate.contains(neighbour) {
                    cluster.extend(is_seen.insert(neighbour).then_some(neighbour));
                } else if !converts_for_free(module, neighbour) {
                    converted.insert(value);
                }
            }
        }
        if computed == 0 || computed < converted.into_iter().map(|value| lanes(module, value)).sum() {
            found.extend(cluster);
        }
    }
    found
}

fn lanes(module: &Module, value: Id) -> u32 {
    let ty = module.inst(module.ty(value));
    let (column, columns) =
        if ty.op == Op::TypeMatrix { (ty.column_type(), ty.column_count()) } else { (ty.id, 1) };
    columns * module.numeric(column).map_or(1, |numeric| numeric.lanes)
}

/// GPUs sample, interpolate and export in either width.
fn converts_for_free(module: &Module, id: Id) -> bool {
    let inst = module.inst(id);
    let is_interface =
        |pointer| matches!(module.type_of(pointer).class(), Some(StorageClass::Input | StorageClass::Output));
    module.is_global(id)
        || inst.op.class() == OpClass::Image
        || inst.get(Operand::Pointer).is_some_and(is_interface)
}
